/**
 * Bayes-optimal low-rank maps. Summarise examples as {@link io.github.bayesrisk.Moments}, state the
 * problem as a {@link io.github.bayesrisk.BayesRisk}, and ask it for a {@link
 * io.github.bayesrisk.LowRankMap}.
 *
 * <p>Throughout the library, public types are immutable and thread-safe, and no call changes or
 * keeps its arguments unless it is named {@code wrap}. A bad argument, or a job too large for the
 * heap, throws {@link java.lang.IllegalArgumentException}. Long work throws {@link
 * java.util.concurrent.CancellationException} when its thread is interrupted.
 */
package io.github.bayesrisk;
