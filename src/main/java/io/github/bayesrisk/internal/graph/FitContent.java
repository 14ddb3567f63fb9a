package io.github.bayesrisk.internal.graph;

import io.github.bayesrisk.internal.support.Require;

/**
 * The numbers of a {@code GraphFit}, as they are saved. Nothing may change the arrays.
 *
 * @param labels each feature's cluster, or -1 if it was not selected
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record FitContent(
    double[] coefficients,
    double intercept,
    int[] labels,
    double lasso,
    double tv,
    double smoothness,
    double objective,
    double gap,
    int iterations,
    String description) {
  /** Refuses coefficients that are not finite, or not one for each label. */
  public FitContent {
    Require.finite("the list of coefficients", coefficients, labels.length);
  }
}
