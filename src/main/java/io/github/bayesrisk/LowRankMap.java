package io.github.bayesrisk;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Factors;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The map y ↦ D·E·y + b, kept as its encoder E and decoder D.
 *
 * <p>Applying it takes at most 2·rank·(inputs + targets) operations for each sample.
 */
public final class LowRankMap implements Estimator, Serializable {
  private static final long serialVersionUID = 1;

  /**
   * The serial form, for sending a map between JVMs of one release. {@code ModelFiles} stores one.
   */
  private record Serial(
      DMatrixRMaj encoder,
      DMatrixRMaj decoderRows,
      DMatrixRMaj bias,
      Shape input,
      Shape output,
      String description)
      implements Serializable {
    private Object readResolve() {
      return new LowRankMap(
          new Factors(encoder, decoderRows), bias.data, input, output, description);
    }
  }

  private final transient Factors factors;
  private final double[] bias;
  private final Shape inputShape;
  private final Shape outputShape;
  private final String description;
  private final transient Lazy<double[][]> decoderArrays;

  LowRankMap(
      Factors factors, double[] bias, Shape inputShape, Shape outputShape, String description) {
    this.factors = factors;
    this.bias = bias;
    this.inputShape = inputShape;
    this.outputShape = outputShape;
    this.description = description;
    decoderArrays = new Lazy<>(() -> Matrices.toArrays(factors.decoderRows()));
  }

  /** The linear map with a copy of a rank × inputs encoder and a targets × rank decoder. */
  public static LowRankMap of(DMatrixRMaj encoder, DMatrixRMaj decoder) {
    if (decoder.numCols != encoder.numRows) {
      throw Require.invalid(
          "the decoder is %d×%d, but must have a column for each of the encoder's %d rows",
          decoder.numRows, decoder.numCols, encoder.numRows);
    }
    return new LowRankMap(
        new Factors(
            Require.finite("the encoder", encoder.copy()),
            Matrices.transpose(Require.finite("the decoder", decoder))),
        new double[decoder.numRows],
        Shape.of(encoder.numCols),
        Shape.of(decoder.numRows),
        "given as matrices");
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
        factors,
        Require.finite("the bias", newBias.clone(), bias.length),
        inputShape,
        outputShape,
        description);
  }

  /** The same map between other shapes of the same sizes. */
  public LowRankMap withShapes(Shape input, Shape output) {
    Shape.of(inputShape.size()).requireFits("the input", input);
    Shape.of(outputShape.size()).requireFits("the output", output);
    return new LowRankMap(factors, bias, input, output, description);
  }

  /** The same map with another account of how it was made. */
  public LowRankMap withDescription(String newDescription) {
    return new LowRankMap(
        factors,
        bias,
        inputShape,
        outputShape,
        Objects.requireNonNull(newDescription, "description"));
  }

  /** The length of a code. */
  public int rank() {
    return factors.encoder().numRows;
  }

  /** The shape of an observation. */
  public Shape inputShape() {
    return inputShape;
  }

  /** The shape of an estimate. */
  public Shape outputShape() {
    return outputShape;
  }

  /** How the map was made. It is saved with the map. */
  public String description() {
    return description;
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
    return bias.clone();
  }

  /** A = D·E, which is targets × inputs and leaves out the bias. */
  public DMatrixRMaj toMatrix() {
    Memory.requireMatrix(outputShape.size(), inputShape.size(), 1, "use the encoder and decoder");
    return Dense.multiplyTransA(factors.decoderRows(), factors.encoder());
  }

  @Override
  public Samples apply(Samples observations) {
    inputShape.requireFits("the observations", observations);
    double entries = (double) inputShape.size() * outputShape.size();
    double saved = rank() * ((double) inputShape.size() + outputShape.size()) - entries;
    // At a high rank one matrix is less work than two, if there are enough samples to pay for it.
    if (saved * observations.count() > 2 * entries * rank() && entries <= Memory.MAX_ARRAY) {
      DMatrixRMaj transpose = Dense.multiplyTransA(factors.encoder(), factors.decoderRows());
      return observations.mapBlocks(outputShape, rows -> addBias(Dense.multiply(rows, transpose)));
    }
    return observations.mapBlocks(outputShape, rows -> decodeRows(encodeRows(rows)));
  }

  /** The estimate for one observation. */
  public double[] apply(double[] observation) {
    return decode(encode(observation));
  }

  /** The code E·y of each observation. A map of rank 0 has no codes. */
  public Samples encode(Samples observations) {
    inputShape.requireFits("the observations", observations);
    return observations.mapBlocks(codeShape(), this::encodeRows);
  }

  /** The code E·y of one observation. */
  public double[] encode(double[] observation) {
    return Vectors.multiply(
        factors.encoder(), Require.finite("the observation", observation, inputShape.size()));
  }

  /** The estimate D·z + b for each code z. */
  public Samples decode(Samples codes) {
    codeShape().requireFits("the codes", codes);
    return codes.mapBlocks(outputShape, this::decodeRows);
  }

  /** The estimate D·z + b for one code z. */
  public double[] decode(double[] code) {
    double[] estimate = bias.clone();
    Vectors.addCombination(estimate, Require.finite("the code", code, rank()), decoderArrays.get());
    return estimate;
  }

  private Object writeReplace() {
    return new Serial(
        factors.encoder(),
        factors.decoderRows(),
        Matrices.rowView(bias),
        inputShape,
        outputShape,
        description);
  }

  Factors factors() {
    return factors;
  }

  private Shape codeShape() {
    return Shape.of(Require.atLeast("the map's rank", rank(), 1));
  }

  private DMatrixRMaj encodeRows(DMatrixRMaj rows) {
    return Dense.multiplyTransB(rows, factors.encoder());
  }

  private DMatrixRMaj decodeRows(DMatrixRMaj codes) {
    return addBias(Dense.multiply(codes, factors.decoderRows()));
  }

  private DMatrixRMaj addBias(DMatrixRMaj estimates) {
    return isLinear() ? estimates : Matrices.addToRows(estimates, bias);
  }

  private boolean isLinear() {
    for (double value : bias) {
      if (value != 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return "rank-"
        + rank()
        + (isLinear() ? " linear" : " affine")
        + " map from "
        + inputShape
        + " to "
        + outputShape
        + ", "
        + description.replaceAll("\\R", " ");
  }
}
