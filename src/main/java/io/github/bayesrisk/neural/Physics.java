package io.github.bayesrisk.neural;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What a network knows of F, and the units that it works in: signals less their centre and divided
 * by their scale, and F divided by its norm. So the same settings suit data in any units.
 */
final class Physics {
  /** FᵀF / ‖F‖² and λT, on rows. They live as long as the scope that they are made in. */
  record Maps(
      BiFunction<Tape, Tensor, Tensor> normal, BiFunction<Tape, Tensor, Tensor> unresolved) {}

  /** Finer than single precision would be of no use. */
  private static final double TOLERANCE = 1e-7;

  /** A dense F of up to this many entries, 130 MB, is copied to PyTorch. */
  private static final int MAX_DENSE_ENTRIES = 1 << 25;

  /** A smaller closed form costs little beside a network. */
  private static final int MIN_MAP_ENTRIES = 1 << 18;

  /** A fixed number, so that the rounding is the same on every computer. */
  private static final int MAP_SHARDS = 2;

  private final NetworkProblem problem;
  private final ForwardOperator operator;
  private final Tikhonov tikhonov;
  private final double[] imageOfCentre;

  /** For a dense F, the matrix G with GᵀG = FᵀF that has the fewest rows. */
  private final Lazy<DMatrixRMaj> normalRoot = new Lazy<>(this::computeNormalRoot);

  /** And Q, with QᵀQ = TFᵀF. */
  private final Lazy<DMatrixRMaj> resolvedRoot = new Lazy<>(this::computeResolvedRoot);

  Physics(NetworkProblem problem) {
    this.problem = problem;
    operator = problem.operator();
    tikhonov = Tikhonov.of(operator, problem.lambda()).withTolerance(TOLERANCE);
    imageOfCentre = operator.apply(signals(problem.centre())).get(0);
  }

  NetworkProblem problem() {
    return problem;
  }

  Shape shape() {
    return problem.shape();
  }

  /**
   * The maps that an architecture uses. Most run in Java, but a mask is one product. A dense F
   * would be copied to native memory for each few rows, which takes many times as long as the
   * product, so it is kept there.
   */
  Maps maps(Architecture architecture, torch.ScalarType type) {
    Optional<double[]> gains = operator.asDiagonal();
    if (architecture == Architecture.RESIDUAL_AUTOENCODER) {
      return inJava();
    } else if (gains.isPresent()) {
      double[] squares = Arrays.stream(gains.get()).map(gain -> gain * gain).toArray();
      Tensor seen = Tensors.of(Matrices.rowView(squares), type);
      Tensor kept =
          seen.add(new Scalar(problem.lambda())).reciprocal().mul(new Scalar(problem.lambda()));
      Tensor normal = seen.div(new Scalar(Math.pow(problem.norm(), 2)));
      return new Maps((tape, rows) -> rows.mul(normal), (tape, rows) -> rows.mul(kept));
    } else if (!isDense()) {
      return inJava();
    }
    Tensor root =
        Tensors.of((architecture.isPreconditioned() ? resolvedRoot : normalRoot).get(), type);
    UnaryOperator<Tensor> gram = rows -> torch.linear(rows, root).mm(root);
    // An architecture uses only the one that the root was chosen for.
    return new Maps(
        (tape, rows) -> gram.apply(rows).div(new Scalar(Math.pow(problem.norm(), 2))),
        (tape, rows) -> rows.sub(gram.apply(rows)));
  }

  private Maps inJava() {
    return new Maps(
        (tape, rows) -> tape.apply(this::normal, rows),
        (tape, rows) -> tape.apply(this::unresolved, rows));
  }

  /** Where there is anything to correct: around the holes, if the rest is seen without noise. */
  Window window() {
    return operator
        .asDiagonal()
        .filter(gains -> problem.isNoiseless())
        .map(gains -> Window.around(gains, shape()))
        .orElseGet(() -> Window.whole(shape()));
  }

  private boolean isDense() {
    return (long) shape().size() * operator.outputShape().size() <= MAX_DENSE_ENTRIES
        && operator.isDense();
  }

  private DMatrixRMaj computeNormalRoot() {
    DMatrixRMaj matrix = operator.toMatrix();
    return matrix.numRows <= matrix.numCols
        ? matrix
        : Cholesky.of(Dense.columnGram(matrix)).factor().transpose();
  }

  /** Q = L⁻¹·G, for L·Lᵀ = G·Gᵀ + λI. */
  private DMatrixRMaj computeResolvedRoot() {
    DMatrixRMaj root = computeNormalRoot();
    DMatrixRMaj gram = Dense.rowGram(root);
    Matrices.addToDiagonal(gram, Vectors.of(gram.numRows, i -> problem.lambda()));
    return Cholesky.of(gram).factor().solve(root);
  }

  /** FᵀF·x / ‖F‖² for each row x. */
  private DMatrixRMaj normal(DMatrixRMaj rows) {
    return divided(operator.adjoint(operator.apply(signals(rows))), Math.pow(problem.norm(), 2));
  }

  /** λT·x for each row x, which is x − TFᵀF·x: the part of x that the data say little about. */
  private DMatrixRMaj unresolved(DMatrixRMaj rows) {
    DMatrixRMaj resolved = tikhonov.apply(operator.apply(signals(rows))).toMatrix();
    return CommonOps_DDRM.subtract(rows, resolved, resolved);
  }

  /** What an architecture starts from, for each observation: the optimum, TFᵀy or Fᵀy. */
  DMatrixRMaj start(Architecture architecture, Samples observations) {
    Estimator optimum = problem.optimum();
    if (optimum != null) {
      return standardise(optimum.apply(observations));
    }
    DMatrixRMaj rows = observations.toMatrix();
    Samples centred =
        Samples.wrap(Matrices.subtractFromRows(rows, imageOfCentre), operator.outputShape());
    return architecture.isPreconditioned()
        ? divided(tikhonov.apply(centred), problem.scale())
        : divided(operator.adjoint(centred), problem.scale() * Math.pow(problem.norm(), 2));
  }

  /**
   * {@link #start} from the optimum, for the many rows of observations that training needs. At
   * sizes where the closed form would take as long as the network, it becomes one single-precision
   * product.
   */
  UnaryOperator<DMatrixRMaj> optimumForTraining(Scale.Unit unit) {
    UnaryOperator<DMatrixRMaj> exact =
        rows ->
            start(
                Architecture.NEUMANN_FROM_OPTIMUM,
                Samples.wrap(rows, operator.outputShape()).withUnit(unit));
    int outputs = imageOfCentre.length;
    long entries = (long) outputs * shape().size();
    if (entries < MIN_MAP_ENTRIES || entries > MAX_DENSE_ENTRIES / 2 || problem.optimumIterates()) {
      return exact;
    }
    // The map is affine, so its columns are its answers to a step along each axis.
    double step = problem.scale() * problem.norm();
    double[] base = exact.apply(Matrices.rowView(imageOfCentre.clone())).data;
    DMatrixRMaj steps = Matrices.scaleRows(CommonOps_DDRM.identity(outputs), i -> step);
    Tensor transpose =
        Tensors.of(
            Matrices.subtractFromRows(exact.apply(Matrices.addToRows(steps, imageOfCentre)), base));
    return rows -> {
      Matrices.scaleRows(Matrices.subtractFromRows(rows, imageOfCentre), i -> 1 / step);
      return Matrices.addToRows(
          Tensors.byShards(
              rows, Parallel.parts(rows.numRows, MAP_SHARDS), shard -> shard.mm(transpose)),
          base);
    };
  }

  DMatrixRMaj standardise(Samples signals) {
    DMatrixRMaj rows = Matrices.subtractFromRows(signals.toMatrix(), problem.centre().data);
    CommonOps_DDRM.divide(rows, problem.scale());
    return rows;
  }

  /** Undoes {@link #standardise}, in place. */
  Samples restore(DMatrixRMaj rows) {
    CommonOps_DDRM.scale(problem.scale(), rows);
    return signals(Matrices.addToRows(rows, problem.centre().data));
  }

  private Samples signals(DMatrixRMaj rows) {
    return Samples.wrap(rows, shape());
  }

  private static DMatrixRMaj divided(Samples samples, double divisor) {
    DMatrixRMaj rows = samples.toMatrix();
    CommonOps_DDRM.divide(rows, divisor);
    return rows;
  }
}
