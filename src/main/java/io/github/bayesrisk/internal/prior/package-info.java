/** Internal: chooses the prior, from clean examples or from observations. Not part of the API. */
package io.github.bayesrisk.internal.prior;
