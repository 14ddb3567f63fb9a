package io.github.bayesrisk.neural;

import static org.bytedeco.openblas.global.openblas_full.openblas_set_num_threads;

import io.github.bayesrisk.internal.support.Lazy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.bytedeco.pytorch.global.torch;

/** Loads the optional dependency. This class itself loads without it. */
final class PyTorch {
  /**
   * Whether the processor multiplies in bfloat16, which PyTorch would otherwise emulate, slowly.
   */
  static final boolean HAS_BFLOAT16 = hasBfloat16();

  private static final Lazy<Boolean> LOADED = new Lazy<>(PyTorch::load);

  private PyTorch() {}

  /** Every public call that computes with tensors starts here. */
  static void require() {
    LOADED.get();
  }

  private static boolean hasBfloat16() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines.anyMatch(line -> line.contains("avx512_bf16"));
    } catch (IOException notLinux) {
      return false;
    }
  }

  private static boolean load() {
    try {
      torch.get_num_threads();
      // PyTorch shares OpenBLAS, whose idle threads would spin against its own: six times slower.
      openblas_set_num_threads(1);
      return true;
    } catch (LinkageError e) {
      throw new IllegalStateException(
          "networks need PyTorch, which cannot load. Add the dependency"
              + " org.bytedeco:pytorch:2.10.0-1.5.13 twice: as it is, and with the classifier of"
              + " this platform (linux-x86_64, macosx-arm64, macosx-x86_64 or windows-x86_64)."
              + " Keep the OpenBLAS that comes with bayesrisk. Cause: "
              + e,
          e);
    }
  }
}
