package io.github.bayesrisk.internal.linalg.openblas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.bytedeco.openblas.global.openblas_full.openblas_get_num_procs;

import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.linalg.Backend;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** The library inside a host that holds much native memory, and counts cores that it lacks. */
class HostTest {
  @Test
  void nativeMemoryOfFiveTimesTheHeapAndSixtyFourProcessors() throws Exception {
    ChildJvm.run(
        List.of("-Xmx128m", "-XX:MaxDirectMemorySize=1g", "-XX:ActiveProcessorCount=64"),
        jar -> true,
        Child.class);
  }

  @Test
  void threadsDoubleOnlyWhileTheyKeepPace() {
    List<Integer> tried = new ArrayList<>();
    var fiveCores = new FreeCores(threads -> tried.add(threads) && threads <= 5);
    assertThat(fiveCores.upTo(1)).isEqualTo(1);
    assertThat(fiveCores.upTo(2)).isEqualTo(2);
    assertThat(fiveCores.upTo(48)).isEqualTo(4);
    assertThat(fiveCores.upTo(3)).isEqualTo(3);
    assertThat(fiveCores.upTo(48)).isEqualTo(4);
    assertThat(tried).containsExactly(4, 8);
  }

  static final class Child {
    private static final int ORDER = 34 * 34;

    private Child() {}

    public static void main(String[] arguments) {
      ByteBuffer hosts = ByteBuffer.allocateDirect(600 << 20);
      assertThat(Backend.current()).isEqualTo(Backend.OPENBLAS);
      assertThat(OpenBlas.threadsFor(ORDER)).isBetween(1, 4);
      assertThat(OpenBlas.threadsFor(30_000)).isLessThanOrEqualTo(openblas_get_num_procs());

      DMatrixRMaj matrix = CommonOps_DDRM.identity(ORDER);
      CommonOps_DDRM.add(matrix, 3);
      assertThat(new OpenBlasKernels(false).definiteCholesky(matrix)).isTrue();
      // The last pivot is det(I + 3·11ᵀ) over that of the matrix one smaller.
      assertThat(Math.pow(matrix.get(ORDER - 1, ORDER - 1), 2))
          .isCloseTo((1 + 3.0 * ORDER) / (1 + 3.0 * (ORDER - 1)), within(1e-12));
      transformsStartNoThread();
      assertThat(hosts.get(0)).as("the buffer is held to the end").isZero();
    }

    /**
     * Spark brings JTransforms 3.1, which has a thread for each processor, set in a class that we
     * cannot name. Its threads are no daemons, and would keep a finished JVM alive.
     */
    private static void transformsStartNoThread() {
      int length = 1 << 17;
      var fourier = new Fourier(length);
      fourier.forward(new double[length], new double[length]);
      ConcurrencyUtils.setNumberOfThreads(4); // As 3.1 is, once our classes have loaded.
      fourier.forward(new double[length], new double[length]);
      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(thread -> thread.getName().startsWith("pool-"));
    }
  }
}
