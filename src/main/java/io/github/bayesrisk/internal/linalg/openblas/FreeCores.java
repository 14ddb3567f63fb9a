package io.github.bayesrisk.internal.linalg.openblas;

import static org.bytedeco.openblas.global.openblas_full.CblasColMajor;
import static org.bytedeco.openblas.global.openblas_full.CblasLower;
import static org.bytedeco.openblas.global.openblas_full.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_full.cblas_dsyrk;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.bytedeco.javacpp.DoublePointer;

/**
 * How many of OpenBLAS's threads really run side by side.
 *
 * <p>They wait for each other by spinning, so one thread more than there are free cores makes a fit
 * twenty times slower. A container with CPU shares sees all of its host's processors, and nothing
 * says how many it gets. So more than two threads must first keep pace on a small product.
 */
final class FreeCores {
  /** Two threads are never tried out, so that a passing load cannot halve a small machine. */
  private static final int TRUSTED = 2;

  /** The trial is a rank update of this size: half a millisecond on one core. */
  private static final int ORDER = 512;

  private static final int RANK = 64;

  /** A host's load changes, so a finding is kept only this long. */
  private static final long KEPT_NANOS = Duration.ofSeconds(10).toNanos();

  static final FreeCores OF_THIS_MACHINE = new FreeCores(FreeCores::keepPace);

  private final IntPredicate trial;
  private int passed = TRUSTED;
  private boolean failed;
  private long since = System.nanoTime();

  FreeCores(IntPredicate trial) {
    this.trial = trial;
  }

  /** The wanted number of threads, or as many as passed the trial on the way there by doubling. */
  synchronized int upTo(int wanted) {
    if (System.nanoTime() - since > KEPT_NANOS) {
      passed = TRUSTED;
      failed = false;
      since = System.nanoTime();
    }
    while (passed < wanted && !failed) {
      int next = Math.min(wanted, 2 * passed);
      failed = !trial.test(next);
      passed = failed ? passed : next;
    }
    return Math.min(wanted, passed);
  }

  /** A thread that waits for a core loses a time slice, which is several times the whole trial. */
  private static boolean keepPace(int threads) {
    return medianNanos(threads) < 2 * medianNanos(1);
  }

  private static long medianNanos(int threads) {
    long[] nanos = new long[5];
    try (var arena = new NativeArena()) {
      DoublePointer factor = arena.zeros((long) ORDER * RANK);
      DoublePointer sum = arena.zeros((long) ORDER * ORDER);
      OpenBlas.run(
          threads,
          () -> {
            for (int i = 0; i < nanos.length; i++) {
              long start = System.nanoTime();
              cblas_dsyrk(
                  CblasColMajor,
                  CblasLower,
                  CblasNoTrans,
                  ORDER,
                  RANK,
                  1,
                  factor,
                  ORDER,
                  1,
                  sum,
                  ORDER);
              nanos[i] = System.nanoTime() - start;
            }
          });
    }
    Arrays.sort(nanos);
    return nanos[nanos.length / 2];
  }
}
