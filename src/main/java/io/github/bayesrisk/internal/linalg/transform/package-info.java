/** Internal: Fourier and cosine transforms. Not part of the API. */
package io.github.bayesrisk.internal.linalg.transform;
