/** Internal: dense products and factorisations, on either back end. Not part of the API. */
package io.github.bayesrisk.internal.linalg.dense;
