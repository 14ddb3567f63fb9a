/** Internal: the dense kernels, on OpenBLAS or on EJML. Not part of the API. */
package io.github.bayesrisk.internal.linalg;
