/**
 * Internal: the formula, in {@link io.github.bayesrisk.internal.lowrank.GeneralSolution}, and the
 * faster ways to the same answer. Not part of the API.
 */
package io.github.bayesrisk.internal.lowrank;
