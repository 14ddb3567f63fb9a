package io.github.bayesrisk.internal.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACKE_dpotrf;
import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.presets.openblas_nolapack.blas_set_num_threads;

import io.github.bayesrisk.internal.support.Parallel;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;

/**
 * The gate to the native library.
 *
 * <p>OpenBLAS has one thread count for the whole process, and ends the process if too many threads
 * call it at once. So it rests at one thread, Java shares out the work, and callers queue here. A
 * call that cannot be shared out takes the whole gate and has all the threads to itself.
 */
final class OpenBlas {
  /** Safely below the 64 callers for which the bundled builds have buffers. */
  private static final int CALLERS = Math.min(Parallel.WORKERS, 48);

  /** Below this order, LAPACK gains less from threads than they cost. */
  static final int THREADED_ORDER = 1000;

  private static final Semaphore GATE = new Semaphore(CALLERS, true);

  private OpenBlas() {}

  /** Loads the library, and calls LAPACK once, because some builds fail only then. */
  static void load() {
    blas_set_num_threads(1);
    check("dpotrf", LAPACKE_dpotrf(LAPACK_COL_MAJOR, (byte) 'L', 1, new double[] {1}, 1));
  }

  /** Runs native calls on this thread. */
  static void run(Runnable calls) {
    run(false, calls);
  }

  /** Runs native calls on this thread or, if {@code threaded}, on all. */
  static void run(boolean threaded, Runnable calls) {
    call(
        threaded,
        () -> {
          calls.run();
          return 0;
        });
  }

  /** As {@link #run(boolean, Runnable)}, for a call that returns LAPACK's status. */
  static int call(boolean large, IntSupplier routine) {
    boolean threaded = large && Parallel.workers() >= CALLERS;
    int permits = threaded ? CALLERS : 1;
    GATE.acquireUninterruptibly(permits);
    try {
      if (threaded) {
        blas_set_num_threads(CALLERS);
      }
      return routine.getAsInt();
    } finally {
      if (threaded) {
        blas_set_num_threads(1);
      }
      GATE.release(permits);
    }
  }

  /** Runs a LAPACK routine on a matrix of the given order, and checks its status. */
  static void lapack(String name, int order, IntSupplier routine) {
    check(name, call(order > THREADED_ORDER, routine));
  }

  static void check(String name, int info) {
    if (info != 0) {
      throw new ArithmeticException("LAPACK's " + name + " failed with status " + info);
    }
  }
}
