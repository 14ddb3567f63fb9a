package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.Factors;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The map y ↦ D·E·y + b, kept as its encoder E and decoder D.
 *
 * <p>Applying it takes at most 2·rank·(inputs + targets) operations for each sample. A fitted map
 * knows the scale of its inputs, and refuses pixels on another. If it was fitted on named columns,
 * it finds them by name in named samples, whatever their order and whatever else those hold.
 */
public final class LowRankMap implements Estimator, Serializable {
  private static final long serialVersionUID = 1;

  /** An estimator that is a map with an account of how it was chosen. It is saved as that map. */
  public interface Holder {
    /** The map. */
    LowRankMap map();
  }

  /**
   * The serial form, for sending a map between JVMs of one release. {@code ModelFiles} stores one.
   */
  private record Serial(AffineMap content) implements Serializable {
    private Object readResolve() {
      return new LowRankMap(content);
    }
  }

  private final transient AffineMap content;
  private final transient Factors factors;
  private final transient Lazy<double[][]> decoderArrays;

  LowRankMap(AffineMap content) {
    this.content = content;
    factors = content.factors();
    decoderArrays = new Lazy<>(() -> Matrices.toArrays(content.factors().decoderRows()));
  }

  /**
   * The linear map with a copy of a rank × inputs encoder and a targets × rank decoder.
   *
   * @param encoder rank × inputs
   * @param decoder targets × rank
   * @return decoder·encoder, between flat shapes and with no bias
   */
  public static LowRankMap of(DMatrixRMaj encoder, DMatrixRMaj decoder) {
    if (decoder.numCols != encoder.numRows) {
      throw Require.invalid(
          "the decoder is %d×%d, but must have a column for each of the encoder's %d rows",
          decoder.numRows, decoder.numCols, encoder.numRows);
    }
    return new LowRankMap(
        new AffineMap(
            new Factors(
                Require.finite("the encoder", encoder.copy()),
                Matrices.transpose(Require.finite("the decoder", decoder))),
            new double[decoder.numRows],
            Shape.of(encoder.numCols),
            Shape.of(decoder.numRows),
            Scale.UNKNOWN,
            Scale.Unit.NUMBERS,
            List.of(),
            List.of(),
            "given as matrices"));
  }

  /** The linear map with a copy of this targets × inputs matrix. */
  public static LowRankMap of(DMatrixRMaj matrix) {
    Require.finite("the matrix", matrix);
    return matrix.numRows <= matrix.numCols
        ? of(matrix, CommonOps_DDRM.identity(matrix.numRows))
        : of(CommonOps_DDRM.identity(matrix.numCols), matrix);
  }

  /** The same encoder and decoder with another bias. */
  public LowRankMap withBias(double[] newBias) {
    return new LowRankMap(
        content.withBias(Require.finite("the bias", newBias.clone(), outputShape().size())));
  }

  /** The same map between other shapes of the same sizes. */
  public LowRankMap withShapes(Shape input, Shape output) {
    Expect.shape(Shape.of(inputShape().size()), "the input", input);
    Expect.shape(Shape.of(outputShape().size()), "the output", output);
    return new LowRankMap(content.withShapes(input, output));
  }

  /** The same map with another account of how it was made. */
  public LowRankMap withDescription(String newDescription) {
    return new LowRankMap(
        content.withDescription(Objects.requireNonNull(newDescription, "description")));
  }

  /** The length of a code. */
  public int rank() {
    return factors.rank();
  }

  /** The shape of an observation. */
  public Shape inputShape() {
    return content.inputShape();
  }

  /** The shape of an estimate. */
  public Shape outputShape() {
    return content.outputShape();
  }

  /** The name of each input, or an empty list. */
  public List<String> inputNames() {
    return content.inputNames();
  }

  /** The name of each target, or an empty list. */
  public List<String> outputNames() {
    return content.outputNames();
  }

  /**
   * The map as a regression table, for {@link Samples#toText} or a CSV file.
   *
   * @return a column for each target, and a labelled row for the intercept and for each input
   */
  public Samples coefficients() {
    List<String> terms = new ArrayList<>(List.of("intercept"));
    IntStream.range(0, inputShape().size())
        .forEach(j -> terms.add(inputNames().isEmpty() ? "input " + j : inputNames().get(j)));
    DMatrixRMaj table =
        Matrices.stack(Matrices.rowView(content.bias()), Matrices.transpose(toMatrix()));
    return Samples.wrap(table, Shape.of(table.numCols))
        .withColumnNames(outputNames())
        .withRowLabels("term", terms);
  }

  /** How the map was made. It is saved with the map. */
  public String description() {
    return content.description();
  }

  /** E, which is rank × inputs. */
  public DMatrixRMaj encoder() {
    return factors.encoder().copy();
  }

  /** D, which is targets × rank. */
  public DMatrixRMaj decoder() {
    return Matrices.transpose(factors.decoderRows());
  }

  /** b, which is zero for a linear map. */
  public double[] bias() {
    return content.bias().clone();
  }

  /** A = D·E, which is targets × inputs and leaves out the bias. */
  public DMatrixRMaj toMatrix() {
    return Memory.guard(
        () -> "the map's matrix",
        "use the encoder and decoder",
        () -> Dense.multiplyTransA(factors.decoderRows(), factors.encoder()));
  }

  @Override
  public Samples apply(Samples observations) {
    return Memory.guard(
        () -> "applying the map",
        "apply it to a slice of the samples",
        () -> content.apply(observations));
  }

  /** The estimate for one observation. */
  public double[] apply(double[] observation) {
    return decode(encode(observation));
  }

  /** The code E·y of each observation. A map of rank 0 has no codes. */
  public Samples encode(Samples observations) {
    return content
        .align(observations)
        .mapBlocks(codeShape(), rows -> Dense.multiplyTransB(rows, factors.encoder()))
        .withUnit(Scale.Unit.NUMBERS);
  }

  /** The code E·y of one observation. */
  public double[] encode(double[] observation) {
    return Vectors.multiply(
        factors.encoder(), Require.finite("the observation", observation, inputShape().size()));
  }

  /** The estimate D·z + b for each code z. */
  public Samples decode(Samples codes) {
    Expect.shape(codeShape(), "the codes", codes);
    return content.label(
        codes.mapBlocks(
            outputShape(),
            content.withBiasAfter(rows -> Dense.multiply(rows, factors.decoderRows()))));
  }

  /** The estimate D·z + b for one code z. */
  public double[] decode(double[] code) {
    double[] estimate = bias();
    Vectors.addCombination(estimate, Require.finite("the code", code, rank()), decoderArrays.get());
    return estimate;
  }

  private Object writeReplace() {
    return new Serial(content);
  }

  AffineMap content() {
    return content;
  }

  private Shape codeShape() {
    return Shape.of(Require.atLeast("the map's rank", rank(), 1));
  }

  @Override
  public String toString() {
    return "rank-"
        + rank()
        + (content.isLinear() ? " linear" : " affine")
        + " map from "
        + inputShape()
        + " to "
        + outputShape()
        + ", "
        + description().replaceAll("\\R", " ");
  }
}
