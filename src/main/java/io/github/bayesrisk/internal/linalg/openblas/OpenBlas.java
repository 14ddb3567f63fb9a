package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.LAPACKE_dpotrf;
import static org.bytedeco.openblas.global.openblas_full.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.global.openblas_full.openblas_get_corename;
import static org.bytedeco.openblas.global.openblas_full.openblas_get_num_procs;
import static org.bytedeco.openblas.global.openblas_full.openblas_set_num_threads;

import io.github.bayesrisk.internal.linalg.dense.KernelChoice;
import io.github.bayesrisk.internal.support.Parallel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * The gate to the native library.
 *
 * <p>OpenBLAS has one thread count for the whole process, and ends the process if too many threads
 * call it at once. So it rests at one thread, Java shares out the work, and callers queue here. A
 * call that cannot be shared out takes the whole gate and uses OpenBLAS's own threads.
 *
 * <p>Every call goes through the bindings of {@code openblas_full}. The others set the thread count
 * by way of a JavaCPP allocation, which aborts the JVM when the process holds much native memory,
 * and on Windows some of them reach a second copy of the library, with a thread count of its own.
 */
public final class OpenBlas {
  /** Safely below the 64 callers for which the bundled builds have buffers. */
  private static final int CALLERS = Math.min(Parallel.WORKERS, 48);

  /** The order that keeps one more thread busy: about the side of one of OpenBLAS's blocks. */
  private static final int ORDER_PER_THREAD = 256;

  private static final Semaphore GATE = new Semaphore(CALLERS, true);

  /**
   * How long the gate stays shut for the JVM to end. After that, some shutdown hook may need it.
   */
  private static final Duration EXIT_GRACE = Duration.ofSeconds(2);

  private static volatile boolean exiting;

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(OpenBlas::shutForExit, "bayesrisk-exit"));
    } catch (IllegalStateException e) {
      exiting = true; // The first call comes from another shutdown hook.
    }
  }

  private OpenBlas() {}

  /**
   * As the process ends, OpenBLAS joins its threads and frees its buffers. During a call, that can
   * hang or crash. So the JVM waits here for the calls that are running, and later ones use no
   * threads of OpenBLAS's.
   */
  private static void shutForExit() {
    exiting = true;
    GATE.acquireUninterruptibly(CALLERS);
    CompletableFuture.delayedExecutor(EXIT_GRACE.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> GATE.release(CALLERS));
  }

  /** Loads the library, and calls LAPACK once, because some builds fail only then. */
  public static void load() {
    openblas_set_num_threads(1);
    check("dpotrf", LAPACKE_dpotrf(LAPACK_COL_MAJOR, (byte) 'L', 1, new double[] {1}, 1));
  }

  /** Whether this processor gets the kernels that {@link Panels} are for. */
  public static boolean hasSmallKernels() {
    return Set.of("SkylakeX", "Cooperlake", "SapphireRapids")
        .contains(openblas_get_corename().getString());
  }

  /** How many of OpenBLAS's threads a call on a matrix of this order should have. */
  static int threadsFor(int order) {
    if (KernelChoice.usesOneCore(order) || Parallel.workers() < CALLERS) {
      return 1;
    }
    // OpenBLAS counts the cores that the process may run on, whatever the JVM was told.
    int cores = Math.min(CALLERS, openblas_get_num_procs());
    return FreeCores.OF_THIS_MACHINE.upTo(Math.min(order / ORDER_PER_THREAD, cores));
  }

  /** Runs native calls on this thread. */
  static void run(Runnable calls) {
    run(1, calls);
  }

  /** Runs native calls on this many of OpenBLAS's threads. */
  static void run(int threads, Runnable calls) {
    call(
        threads,
        () -> {
          calls.run();
          return 0;
        });
  }

  /** As {@link #run(int, Runnable)}, for a call that returns LAPACK's status. */
  static int call(int threads, IntSupplier routine) {
    // A routine can take seconds, and nothing stops it once it has started.
    Parallel.stopIfInterrupted();
    int permits = threads > 1 ? CALLERS : 1;
    GATE.acquireUninterruptibly(permits);
    try {
      if (threads > 1 && !exiting) {
        openblas_set_num_threads(threads);
      }
      return routine.getAsInt();
    } finally {
      if (threads > 1) {
        openblas_set_num_threads(1);
      }
      GATE.release(permits);
    }
  }

  /** Runs a LAPACK routine on a matrix of the given order, and checks its status. */
  static void lapack(String name, int order, IntSupplier routine) {
    check(name, call(threadsFor(order), routine));
  }

  static void check(String name, int info) {
    if (info != 0) {
      throw new ArithmeticException("LAPACK's " + name + " failed with status " + info);
    }
  }
}
