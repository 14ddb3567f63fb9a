package io.github.bayesrisk.internal.linalg;

import org.jspecify.annotations.Nullable;

/** Picks the back end of each operation from its size, unless the user has forced one. */
public final class KernelChoice {
  /** The system property that forces a back end. */
  public static final String PROPERTY = "bayesrisk.backend";

  /** Operations with fewer floating-point operations than this gain little from OpenBLAS. */
  private static final double SMALL = 2.5e5;

  private static final Kernels JAVA = new EjmlKernels();

  private KernelChoice() {}

  /** Whether heavy operations run on OpenBLAS, which this loads if it is wanted. */
  public static boolean isNative() {
    return forWork(Double.POSITIVE_INFINITY) != JAVA;
  }

  static Kernels forWork(double operations) {
    String wanted = System.getProperty(PROPERTY, "");
    if (wanted.isEmpty()) {
      return operations < SMALL ? JAVA : Automatic.KERNELS;
    } else if (wanted.equalsIgnoreCase("ejml")) {
      return JAVA;
    } else if (!wanted.equalsIgnoreCase("openblas")) {
      throw new IllegalStateException(
          PROPERTY + " is '" + wanted + "', but must be openblas or ejml");
    } else if (Native.FAILURE != null) {
      throw new IllegalStateException(
          PROPERTY + " is openblas, but OpenBLAS cannot load: " + Native.FAILURE);
    }
    return Automatic.KERNELS;
  }

  /** Loads the native library when first touched. */
  private static final class Native {
    static final @Nullable String FAILURE = load();

    private static @Nullable String load() {
      try {
        OpenBlas.load();
        return null;
      } catch (LinkageError | RuntimeException e) {
        return e.toString();
      }
    }
  }

  private static final class Automatic {
    static final Kernels KERNELS = choose();

    private static Kernels choose() {
      if (Native.FAILURE == null) {
        return new OpenBlasKernels();
      }
      System.getLogger("io.github.bayesrisk")
          .log(
              System.Logger.Level.WARNING,
              "OpenBLAS cannot load, so bayesrisk runs on EJML, which is much slower. Set -D"
                  + PROPERTY
                  + "=ejml to choose that without this warning. Cause: "
                  + Native.FAILURE);
      return JAVA;
    }
  }
}
