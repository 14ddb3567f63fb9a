/** Internal: the back end that calls OpenBLAS. Not part of the API. */
package io.github.bayesrisk.internal.linalg.openblas;
