package io.github.bayesrisk.linalg;

import io.github.bayesrisk.internal.linalg.dense.KernelChoice;

/**
 * The library that runs the heavy linear algebra.
 *
 * <p>By default that is OpenBLAS, or EJML with one logged warning where OpenBLAS cannot load. Very
 * small operations always stay on EJML, so that a small problem never waits for the native library
 * to load. Setting the system property {@value #PROPERTY} to {@code openblas} or {@code ejml} sends
 * every operation to that back end.
 */
public enum Backend {
  /** Native, vectorised kernels. */
  OPENBLAS,
  /** Pure Java. */
  EJML;

  /** The system property that forces a back end. It is read at every operation. */
  public static final String PROPERTY = KernelChoice.PROPERTY;

  /**
   * The back end that heavy operations use now. Loads OpenBLAS if it is wanted and not yet loaded.
   *
   * @throws IllegalStateException if OpenBLAS is forced and cannot load, or the property is unknown
   */
  public static Backend current() {
    return KernelChoice.isNative() ? OPENBLAS : EJML;
  }
}
