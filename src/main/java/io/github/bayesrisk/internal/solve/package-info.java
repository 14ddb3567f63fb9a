/**
 * Internal: the one regularised solve. Start at {@link io.github.bayesrisk.internal.solve.Solver}.
 * Not part of the API.
 */
package io.github.bayesrisk.internal.solve;
