package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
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
    List<String> inputNames,
    List<String> outputNames,
    String description)
    implements Serializable {
  /** With another bias. */
  public AffineMap withBias(double[] newBias) {
    return new AffineMap(
        factors,
        newBias,
        inputShape,
        outputShape,
        inputScale,
        outputUnit,
        inputNames,
        outputNames,
        description);
  }

  /** Between other shapes. */
  public AffineMap withShapes(Shape input, Shape output) {
    return new AffineMap(
        factors, bias, input, output, inputScale, outputUnit, inputNames, outputNames, description);
  }

  /** Between other scales. */
  public AffineMap withScales(Scale input, Scale.Unit output) {
    return new AffineMap(
        factors,
        bias,
        inputShape,
        outputShape,
        input,
        output,
        inputNames,
        outputNames,
        description);
  }

  /** With another account of how it was made. */
  public AffineMap withDescription(String text) {
    return new AffineMap(
        factors,
        bias,
        inputShape,
        outputShape,
        inputScale,
        outputUnit,
        inputNames,
        outputNames,
        text);
  }

  /** With other names for its columns; either list may be empty. */
  public AffineMap withNames(List<String> inputs, List<String> outputs) {
    if (!(inputs.isEmpty() || inputs.size() == inputShape.size())
        || !(outputs.isEmpty() || outputs.size() == outputShape.size())) {
      throw Require.invalid(
          "there are %d and %d names, but the map has %d inputs and %d outputs",
          inputs.size(), outputs.size(), inputShape.size(), outputShape.size());
    }
    return new AffineMap(
        factors,
        bias,
        inputShape,
        outputShape,
        inputScale,
        outputUnit,
        inputs,
        outputs,
        description);
  }

  /** With functions applied to copies of the encoder, and of the decoder's rows and the bias. */
  AffineMap withColumns(
      UnaryOperator<DMatrixRMaj> ofEncoder, UnaryOperator<DMatrixRMaj> ofOutputs) {
    return new AffineMap(
        new Factors(
            ofEncoder.apply(factors.encoder().copy()),
            ofOutputs.apply(factors.decoderRows().copy())),
        ofOutputs.apply(Matrices.rowView(bias.clone())).data,
        inputShape,
        outputShape,
        inputScale,
        outputUnit,
        inputNames,
        outputNames,
        description);
  }

  /** The same map, with its columns in the order of these names where both have names. */
  AffineMap alignedTo(List<String> inputs, List<String> outputs) {
    return Names.differ(inputs, inputNames) || Names.differ(outputs, outputNames)
        ? withColumns(reordering(inputs, inputNames), reordering(outputs, outputNames))
            .withNames(inputs, outputs)
        : this;
  }

  private static UnaryOperator<DMatrixRMaj> reordering(List<String> wanted, List<String> own) {
    return rows ->
        Names.differ(wanted, own)
            ? Matrices.transpose(
                Matrices.selectRows(Matrices.transpose(rows), Names.findAll(wanted, own)))
            : rows;
  }

  /** Observations with their columns in the map's order. It refuses another shape or scale. */
  public Samples align(Samples given) {
    Samples observations = NamedColumns.align(given, inputNames);
    Expect.shape(inputShape, "the observations", observations);
    Expect.sameScale(inputScale, "the map's inputs", observations, "the observations");
    return observations;
  }

  /** Gives estimates their unit and their names. */
  public Samples label(Samples estimates) {
    return estimates.withUnit(outputUnit).withColumnNames(outputNames);
  }

  /** The estimate for each observation. */
  public Samples apply(Samples given) {
    Samples observations = align(given);
    return label(observations.mapBlocks(outputShape, asFunction(observations.count())));
  }

  /** The map as a function of rows, in the form that is fastest for this many in all. */
  public UnaryOperator<DMatrixRMaj> asFunction(int count) {
    double entries = (double) inputShape.size() * outputShape.size();
    double saved = factors.rank() * ((double) inputShape.size() + outputShape.size()) - entries;
    UnaryOperator<DMatrixRMaj> multiply = factors::apply;
    // At a high rank one matrix is less work than two, if there are enough samples to pay for it.
    if (saved * count > 2 * entries * factors.rank() && entries <= Memory.MAX_ARRAY) {
      DMatrixRMaj transpose = Dense.multiplyTransA(factors.encoder(), factors.decoderRows());
      multiply = rows -> Dense.multiply(rows, transpose);
    }
    return withBiasAfter(multiply);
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
