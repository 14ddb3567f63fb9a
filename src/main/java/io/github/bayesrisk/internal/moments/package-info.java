/** Internal: a covariance in its forms, and what builds each. Not part of the API. */
package io.github.bayesrisk.internal.moments;
