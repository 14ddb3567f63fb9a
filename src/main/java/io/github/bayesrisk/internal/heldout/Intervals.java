package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.samples.Expect;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * The content of the public {@code PredictionIntervals}.
 *
 * @param halfWidths one for each target, at the mean of the inputs
 * @param leverage how they widen away from there, or null if they do not
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Intervals(
    AffineMap map, double level, double[] halfWidths, @Nullable Leverage leverage) {
  /** The same intervals, widening by this leverage. */
  public Intervals with(Leverage given) {
    Expect.shape(
        Shape.of(map.inputShape().size()),
        "the leverage's inputs",
        Shape.of(given.directions().numCols));
    Expect.shape(
        Shape.of(halfWidths.length), "the leverage's targets", Shape.of(given.weights().numCols));
    return new Intervals(map, level, halfWidths, given);
  }

  /** For rows of inputs, each target's prediction, lower bound and upper bound in turn. */
  public DMatrixRMaj bounds(DMatrixRMaj rows) {
    DMatrixRMaj centres = map.asFunction(rows.numRows).apply(rows);
    DMatrixRMaj widening = leverage == null ? null : leverage.widening(rows);
    var bounds = new DMatrixRMaj(rows.numRows, 3 * halfWidths.length);
    for (int at = 0; at < centres.getNumElements(); at++) {
      double reach = halfWidths[at % halfWidths.length] * (widening == null ? 1 : widening.get(at));
      bounds.set(3 * at, centres.get(at));
      bounds.set(3 * at + 1, centres.get(at) - reach);
      bounds.set(3 * at + 2, centres.get(at) + reach);
    }
    return bounds;
  }
}
