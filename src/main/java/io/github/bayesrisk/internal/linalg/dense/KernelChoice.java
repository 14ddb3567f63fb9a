package io.github.bayesrisk.internal.linalg.dense;

import io.github.bayesrisk.internal.linalg.openblas.OpenBlas;
import io.github.bayesrisk.internal.linalg.openblas.OpenBlasKernels;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Optional;

/** Picks the back end of each operation from its size, unless the user has forced one. */
public final class KernelChoice {
  /** The system property that forces a back end. */
  public static final String PROPERTY = "bayesrisk.backend";

  /** Operations with fewer floating-point operations than this gain little from OpenBLAS. */
  private static final double SMALL = 2.5e5;

  /** Up to this order, LAPACK gains less from threads than they cost. */
  private static final int THREADED_ORDER = 1000;

  private static final Kernels JAVA = new EjmlKernels();

  // Not in a class initialiser: one that once ran out of memory fails for the life of the process.
  private static final Lazy<Optional<String>> LOAD_FAILURE = new Lazy<>(KernelChoice::load);
  private static final Lazy<Kernels> AUTOMATIC = new Lazy<>(KernelChoice::choose);

  private KernelChoice() {}

  /** Whether heavy operations run on OpenBLAS, which this loads if it is wanted. */
  public static boolean isNative() {
    return forWork(Double.POSITIVE_INFINITY) != JAVA;
  }

  /** Whether a factorisation of this order leaves the other cores free for another. */
  public static boolean usesOneCore(int order) {
    return order <= THREADED_ORDER;
  }

  static Kernels forWork(double operations) {
    String wanted = System.getProperty(PROPERTY, "");
    if (wanted.isEmpty()) {
      return operations < SMALL ? JAVA : AUTOMATIC.get();
    } else if (wanted.equalsIgnoreCase("ejml")) {
      return JAVA;
    } else if (!wanted.equalsIgnoreCase("openblas")) {
      throw new IllegalStateException(
          PROPERTY + " is '" + wanted + "', but must be openblas or ejml");
    } else if (LOAD_FAILURE.get().isPresent()) {
      throw new IllegalStateException(
          PROPERTY + " is openblas, but OpenBLAS cannot load: " + LOAD_FAILURE.get().orElseThrow());
    }
    return AUTOMATIC.get();
  }

  /** Loads the native library, or says why it cannot. */
  private static Optional<String> load() {
    try {
      OpenBlas.load();
      return Optional.empty();
    } catch (LinkageError | RuntimeException e) {
      return Optional.of(e.toString());
    }
  }

  private static Kernels choose() {
    Optional<String> failure = LOAD_FAILURE.get();
    if (failure.isEmpty()) {
      return new OpenBlasKernels(OpenBlas.hasSmallKernels());
    }
    System.getLogger("io.github.bayesrisk")
        .log(
            System.Logger.Level.WARNING,
            "OpenBLAS cannot load, so bayesrisk runs on EJML, which is much slower. Set -D"
                + PROPERTY
                + "=ejml to choose that without this warning. Cause: "
                + failure.get());
    return JAVA;
  }
}
