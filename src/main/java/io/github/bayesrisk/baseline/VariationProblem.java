package io.github.bayesrisk.baseline;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.bounded.Bounds;
import io.github.bayesrisk.internal.solve.Stopping;

/**
 * What all samples of one total-variation solver share.
 *
 * @param squaredNorm an estimate of ‖F‖², above 0
 */
record VariationProblem(
    ForwardOperator operator,
    double lambda,
    Bounds bounds,
    double squaredNorm,
    Laplacian laplacian,
    Stopping stopping) {}
