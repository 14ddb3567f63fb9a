package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.ScalarOptional;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorOptions;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;

/** Moves values between Java and PyTorch, and bounds the life of native memory. */
final class Tensors {
  /** With the core's 48, fewer callers than OpenBLAS has buffers for. */
  private static final Semaphore GATE = new Semaphore(15);

  private Tensors() {}

  /** A single-precision copy. */
  static Tensor of(DMatrixRMaj matrix) {
    return of(matrix, torch.ScalarType.Float);
  }

  static Tensor of(DMatrixRMaj matrix, torch.ScalarType type) {
    Tensor doubles =
        torch.empty(
            new long[] {matrix.numRows, matrix.numCols},
            new TensorOptions(torch.ScalarType.Double),
            null);
    doubles.data_ptr_double().put(matrix.data, 0, matrix.getNumElements());
    return doubles.to(type);
  }

  static DMatrixRMaj toMatrix(Tensor matrix) {
    return free(
        () -> {
          var copy = new DMatrixRMaj((int) matrix.size(0), (int) matrix.size(1));
          matrix.detach().to(torch.ScalarType.Double).contiguous().data_ptr_double().get(copy.data);
          return copy;
        });
  }

  static Tensor clamp(Tensor values, double least, double most) {
    return values.clamp(
        new ScalarOptional(new Scalar(least)), new ScalarOptional(new Scalar(most)));
  }

  /** Runs work whose result is no tensor, and frees every tensor that it made. */
  static <T> T free(Supplier<T> work) {
    var scope = new PointerScope();
    try (scope) {
      return work.get();
    }
  }

  /** As {@link #free}, for work with no result. */
  static void run(Runnable work) {
    free(
        () -> {
          work.run();
          return true;
        });
  }

  /** As {@link #free}, but the resulting tensor passes to the enclosing scope. */
  static Tensor keepResult(Supplier<Tensor> work) {
    Tensor result = new Tensor();
    return free(() -> result.put(work.get()));
  }

  /**
   * Runs tasks side by side, each freeing its tensors. That is faster than one task on all cores,
   * whose threads meet after every operation. PyTorch gets the cores that are left.
   */
  static void inParallel(int count, IntConsumer task) {
    Parallel.forEach(
        count,
        index -> {
          GATE.acquireUninterruptibly();
          try {
            if (torch.get_num_threads() != Parallel.workers()) {
              torch.set_num_threads(Parallel.workers());
            }
            run(() -> task.accept(index));
          } finally {
            GATE.release();
          }
        });
  }

  /** A function of rows, applied to shards of this many side by side. */
  static DMatrixRMaj byShards(DMatrixRMaj rows, int size, UnaryOperator<Tensor> function) {
    DMatrixRMaj[] results = new DMatrixRMaj[Parallel.parts(rows.numRows, size)];
    inParallel(
        results.length,
        i -> {
          DMatrixRMaj shard = Matrices.rows(rows, i * size, Math.min(rows.numRows, (i + 1) * size));
          results[i] = toMatrix(function.apply(of(shard)));
        });
    return Matrices.stack(results);
  }

  /** Refuses work on more single-precision values than JavaCPP lets this process hold. */
  static void requireRoom(double values, String job) {
    long limit = Pointer.maxPhysicalBytes() > 0 ? Pointer.maxPhysicalBytes() : Long.MAX_VALUE;
    // JavaCPP's limit is on the whole process, with the heap and PyTorch's own code.
    long available =
        Math.max(0, Math.min(limit, Pointer.totalPhysicalBytes()) - Pointer.physicalBytes());
    if (Float.BYTES * values > available) {
      throw Require.invalid(
          "%s needs about %.2f GB of native memory, but %.2f GB is left of four times -Xmx, or of"
              + " the computer's memory: raise -Xmx, or use a smaller batch or network",
          job, Float.BYTES * values / 1e9, available / 1e9);
    }
  }
}
