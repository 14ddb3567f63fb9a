/**
 * The dense kernels, on OpenBLAS or on EJML. Only {@link io.github.bayesrisk.linalg.Backend} is
 * part of the API; the rest is internal and may change.
 */
package io.github.bayesrisk.linalg;
