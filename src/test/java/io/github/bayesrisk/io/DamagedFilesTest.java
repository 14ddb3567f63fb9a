package io.github.bayesrisk.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.internal.io.arrays.NpyFormat;
import io.github.bayesrisk.internal.io.arrays.NpzArchive;
import io.github.bayesrisk.internal.support.AtomicFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class DamagedFilesTest {
  @TempDir Path folder;

  @Test
  @Timeout(120)
  void onlyTheDocumentedExceptionComesOutUnderASmallHeap() throws Exception {
    assertThat(
            ChildJvm.run(
                List.of("-Xmx64m"),
                jar -> !jar.contains("log4j"),
                Child.class,
                folder.toString(),
                "400"))
        .isEmpty();
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[0]);
      int rounds = Integer.parseInt(arguments[1]);
      refusesFalsePromises(folder);
      Map<String, byte[]> originals = new TreeMap<>();
      for (String name :
          List.of(
              "numpy/version1.npy",
              "numpy/version2.npy",
              "numpy/zip64.npz",
              "images/palette.png",
              "images/deep.tif",
              "images/colour.bmp",
              "images/grey.jpg")) {
        originals.put(
            name.substring(name.indexOf('/') + 1), Files.readAllBytes(TestData.resource(name)));
      }
      originals.put(
          "idx", new byte[] {0, 0, 0x0B, 2, 0, 0, 0, 2, 0, 0, 0, 2, 1, 2, 3, 4, 5, 6, 7, 8});
      originals.put(
          "a.csv",
          "Title here\n,a,\"b\"\n0,1.5,-2e3\n# note\n1,3,4\n".getBytes(StandardCharsets.UTF_8));
      originals.put("b.csv", "0;1\n1,5;2\n\n3;4,25\n".getBytes(StandardCharsets.UTF_8));
      for (Map.Entry<String, byte[]> original : originals.entrySet()) {
        mutate(original.getValue(), folder.resolve(original.getKey()), rounds, SampleFiles::read);
      }
      mutate(
          Files.readAllBytes(TestData.resource("numpy/edges.npz")),
          folder.resolve("edges.npz"),
          rounds,
          path -> SampleFiles.read(path, "fortran3"));
      for (String name :
          List.of(
              "lzw.tif",
              "packbits.tif",
              "tiled.tif",
              "ome.tif",
              "frames.tif",
              "scaled.nii",
              "complex.nii.gz")) {
        mutate(
            Files.readAllBytes(TestData.resource("formats/" + name)),
            folder.resolve(name),
            rounds / 2,
            SampleFiles::read);
      }
      for (String name : List.of("version6.mat", "version7.mat", "version73.mat", "scan.h5")) {
        String array = name.endsWith("mat") ? "scan.kspace" : "scan/kspace";
        mutate(
            Files.readAllBytes(TestData.resource("formats/" + name)),
            folder.resolve(name),
            rounds / 2,
            path -> SampleFiles.read(path, array).get(0));
      }
      // A damaged model must be refused or else be unharmed.
      mutate(
          Files.readAllBytes(TestData.resource("models/map-v1.npz")),
          folder.resolve("map.npz"),
          3 * rounds,
          path ->
              assertThat(ModelFiles.read(path, LowRankMap.class).apply(new double[] {1, 1, 1}))
                  .containsExactly(24.5, 29.5));
    }

    private static void refusesFalsePromises(Path folder) throws IOException {
      for (int[] shape :
          new int[][] {
            {2_000_000_000, 784}, {1, 2_000_000_000}, {100_000, 100_000, 100_000}, {20, 3}
          }) {
        AtomicFile.Content lie =
            out -> {
              NpyFormat.writeHeader("f8", shape, out);
              out.write(new byte[100]);
            };
        AtomicFile.write(folder.resolve("lie.npy"), lie);
        NpzArchive.write(folder.resolve("lie.npz"), Map.of("a", lie), true);
        for (String name : List.of("lie.npy", "lie.npz")) {
          assertThatThrownBy(() -> SampleFiles.read(folder.resolve(name)))
              .isInstanceOf(UncheckedIOException.class)
              .hasMessageMatching(".*(truncated|2\\^31).*");
        }
      }
    }

    private static void mutate(byte[] original, Path path, int rounds, Consumer<Path> read)
        throws IOException {
      byte[] telling = "\0\n\",;#0919-.e ()".getBytes(StandardCharsets.UTF_8);
      int refused = 0;
      for (int round = 0; round < rounds; round++) {
        var random = new SplittableRandom(round);
        byte[] bytes =
            Arrays.copyOf(
                original, round % 5 == 0 ? 1 + random.nextInt(original.length) : original.length);
        for (int change = random.nextInt(4); change >= 0; change--) {
          bytes[random.nextInt(bytes.length)] =
              random.nextBoolean()
                  ? (byte) random.nextInt()
                  : telling[random.nextInt(telling.length)];
        }
        Files.write(path, bytes);
        try {
          read.accept(path);
        } catch (UncheckedIOException e) {
          assertThat(e).hasMessageContaining(path.toString());
          refused++;
        } catch (RuntimeException | OutOfMemoryError e) {
          throw new AssertionError(path + ", round " + round, e);
        }
      }
      assertThat(refused).isPositive();
    }
  }
}
