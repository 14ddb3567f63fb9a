/** Internal: the errors on new samples, from leaving examples out. Not part of the API. */
package io.github.bayesrisk.internal.heldout;
