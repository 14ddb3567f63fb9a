/**
 * Internal: the formula, and the routes to it. {@link io.github.bayesrisk.internal.lowrank.Problem}
 * picks one. Not part of the API.
 */
package io.github.bayesrisk.internal.lowrank;
