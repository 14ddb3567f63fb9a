package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * The content of the public {@code LowRankMap}.
 *
 * @param inputScale what the inputs that it was fitted for are measured in
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record AffineMap(
    Factors factors,
    double[] bias,
    Shape inputShape,
    Shape outputShape,
    Scale inputScale,
    Scale.Unit outputUnit,
    String description)
    implements Serializable {
  /** With another bias. */
  public AffineMap withBias(double[] newBias) {
    return new AffineMap(
        factors, newBias, inputShape, outputShape, inputScale, outputUnit, description);
  }

  /** Between other shapes. */
  public AffineMap withShapes(Shape input, Shape output) {
    return new AffineMap(factors, bias, input, output, inputScale, outputUnit, description);
  }

  /** Between other scales. */
  public AffineMap withScales(Scale input, Scale.Unit output) {
    return new AffineMap(factors, bias, inputShape, outputShape, input, output, description);
  }

  /** With another account of how it was made. */
  public AffineMap withDescription(String text) {
    return new AffineMap(factors, bias, inputShape, outputShape, inputScale, outputUnit, text);
  }

  /** Refuses observations of another shape or scale. */
  public void requireFits(Samples observations) {
    inputShape.requireFits("the observations", observations);
    inputScale.requireMatches("the map's inputs", observations, "the observations");
  }

  /** The estimate for each observation. */
  public Samples apply(Samples observations) {
    requireFits(observations);
    double entries = (double) inputShape.size() * outputShape.size();
    double saved = factors.rank() * ((double) inputShape.size() + outputShape.size()) - entries;
    UnaryOperator<DMatrixRMaj> multiply = factors::apply;
    // At a high rank one matrix is less work than two, if there are enough samples to pay for it.
    if (saved * observations.count() > 2 * entries * factors.rank()
        && entries <= Memory.MAX_ARRAY) {
      DMatrixRMaj transpose = Dense.multiplyTransA(factors.encoder(), factors.decoderRows());
      multiply = rows -> Dense.multiply(rows, transpose);
    }
    return observations.mapBlocks(outputShape, withBiasAfter(multiply)).withUnit(outputUnit);
  }

  /** A function of rows, and then the bias. */
  public UnaryOperator<DMatrixRMaj> withBiasAfter(UnaryOperator<DMatrixRMaj> function) {
    return isLinear() ? function : rows -> Matrices.addToRows(function.apply(rows), bias);
  }

  /** Whether the bias is zero. */
  public boolean isLinear() {
    return Arrays.stream(bias).allMatch(value -> value == 0);
  }
}
