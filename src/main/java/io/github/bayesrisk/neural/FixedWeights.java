package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import org.bytedeco.pytorch.Tensor;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The weights that are measured on samples before training, and then stay as they are. Their
 * constants come from searches on held-out training images.
 */
final class FixedWeights {
  /** Starts the name of each. */
  static final String PREFIX = "fixed_";

  /** The root-mean-square error of what the network starts from. */
  static final String START_ERROR = PREFIX + "start_error";

  /** The matrix that the patches of a CNN's input are multiplied by. */
  static final String WHITENING = PREFIX + "whitening";

  /** The kernels of a linear filter that is added to a CNN. */
  static final String LINEAR = PREFIX + "linear";

  /** The factor on the last layer. */
  static final String GAIN = PREFIX + "gain";

  /** What single precision leaves of a signal of variance 1. */
  private static final double LEAST_ERROR = 1e-6;

  /** Whitening stops at this multiple of the start's squared error: less is mostly that error. */
  private static final double WHITENING_FLOOR = 30;

  /** The linear filter removes the patterns that have less than this share of the variance. */
  private static final double WEAK_PATTERN = 0.04;

  /** It overshoots, which halves the blocks needed. From 2 on, the series would diverge. */
  private static final double OVER_RELAXATION = 1.7;

  /** Beside a good start, the last layer must move in small steps or its noise undoes the gain. */
  private static final double CORRECTION_GAIN = 0.3;

  /** Smaller still, as each block of the series adds that noise again. */
  private static final double SERIES_GAIN = 0.1;

  /** Patches are taken from about this many values. */
  private static final int SAMPLED_VALUES = 1 << 18;

  private FixedWeights() {}

  /** Those that the network needs, given a batch of its training data and its start's error. */
  static Map<String, DMatrixRMaj> of(Network network, Batches.Batch batch, double startError) {
    Map<String, DMatrixRMaj> fixed = new LinkedHashMap<>();
    Architecture architecture = network.layout().architecture();
    boolean cnn = network.layout().regulariser() == Regulariser.CNN;
    Shape shape = network.physics().shape();
    double error = Math.max(LEAST_ERROR, startError);
    if (architecture == Architecture.NEUMANN_FROM_OPTIMUM
        || network.physics().problem().kind() == NetworkProblem.Kind.DENOISER) {
      fixed.put(START_ERROR, number(error));
      fixed.put(GAIN, number(CORRECTION_GAIN));
      if (cnn) {
        fixed.put(
            WHITENING, whitening(patterns(shape, batch.starts()), WHITENING_FLOOR * error * error));
      }
    } else if (architecture == Architecture.PRECONDITIONED_NEUMANN && cnn) {
      fixed.put(GAIN, number(SERIES_GAIN));
      fixed.put(LINEAR, highPass(patterns(shape, batch.truth()), shape));
    }
    return fixed;
  }

  /** The principal components of the patches of some images. */
  private static Eigenpairs patterns(Shape shape, DMatrixRMaj images) {
    var folding = new FoldedImages(shape, () -> Window.whole(shape), true);
    int count = Math.min(images.numRows, Parallel.parts(SAMPLED_VALUES, images.numCols));
    DMatrixRMaj patches =
        Tensors.free(
            () -> {
              Tensor cells = folding.fold(Tensors.of(Matrices.topView(images, count)));
              return Tensors.toMatrix(folding.patches(cells));
            });
    DMatrixRMaj moment = Dense.columnGram(patches);
    CommonOps_DDRM.divide(moment, patches.numRows);
    return new SymmetricEigen(moment).leading(moment.numRows);
  }

  /**
   * (Γ + floor·I)^(−1/2), scaled to give a variance of 1. Where the start is nearly right, what is
   * left to learn from is a thousand times fainter than the image, and a plain layer cannot see it.
   */
  private static DMatrixRMaj whitening(Eigenpairs patterns, double floor) {
    double kept =
        Arrays.stream(patterns.values())
            .map(value -> value / (value + floor))
            .average()
            .orElseThrow();
    return function(
        patterns, value -> 1 / Math.sqrt(Math.max(kept, LEAST_ERROR) * (value + floor)));
  }

  /** What the Wiener filter of a patch takes away from the cell at its centre. */
  private static DMatrixRMaj highPass(Eigenpairs patterns, Shape shape) {
    DMatrixRMaj filter =
        function(patterns, value -> OVER_RELAXATION * WEAK_PATTERN / (value + WEAK_PATTERN));
    int side = FoldedImages.cellSide(shape);
    int channels = side * side * shape.channels();
    return Matrices.rows(filter, (filter.numRows - channels) / 2, (filter.numRows + channels) / 2);
  }

  /** The symmetric matrix with these eigenvectors, and a function of these eigenvalues. */
  private static DMatrixRMaj function(Eigenpairs pairs, DoubleUnaryOperator function) {
    return Dense.multiplyTransA(
        pairs.vectors(),
        Matrices.scaleRows(
            pairs.vectors(), i -> function.applyAsDouble(Math.max(0, pairs.value(i)))));
  }

  private static DMatrixRMaj number(double value) {
    return Matrices.rowView(new double[] {value});
  }
}
