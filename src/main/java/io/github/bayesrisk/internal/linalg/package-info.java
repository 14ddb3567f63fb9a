/** Internal: loops over vectors, matrices and the axes of arrays. Not part of the API. */
package io.github.bayesrisk.internal.linalg;
