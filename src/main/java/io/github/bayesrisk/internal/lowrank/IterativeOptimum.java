package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.BlockLanczos;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Solves a problem whose covariance is structured, or that plus a root, with no n × n matrix. The
 * structured part takes conjugate gradients for each input, and the root is a {@link RootUpdate}.
 */
final class IterativeOptimum implements Optimum {
  /** Leading eigenpairs are found in batches of this size, doubled as often as it takes. */
  private static final int SMALLEST_BATCH = 32;

  /** An error of a ten-thousandth of the signal is then still measured to a percent. */
  private static final double PROBE_TOLERANCE = 1e-6;

  private final Statement statement;
  private final Solver structured;
  private final double tolerance;
  private final UnaryOperator<DMatrixRMaj> timesStructured;
  private final DMatrixRMaj root;

  /** P·B⁻¹, in the terms of {@link RootUpdate}. */
  private final DMatrixRMaj duals;

  private final RootUpdate update;
  private final Lazy<Double> trace = new Lazy<>(this::computeTrace);
  private final Map<Integer, Eigenpairs> batches = new HashMap<>();

  IterativeOptimum(Statement statement, Solver structured, double tolerance) {
    this.structured = structured;
    this.tolerance = tolerance;
    this.statement = statement;
    SignalMoments moments = statement.moments();
    StructuredCovariance covariance = statement.implicit();

    timesStructured = covariance.multiplication();
    root =
        moments.hasExplicit() || !statement.centred()
            ? moments.explicit().root(statement.centred())
            : new DMatrixRMaj(0, moments.shape().size());
    DMatrixRMaj inputs = statement.input().apply(root);
    Solver.Solution solution = structured.solve(inputs, true, tolerance);
    duals = solution.duals();
    DMatrixRMaj errors = solution.estimates();
    CommonOps_DDRM.subtract(root, errors, errors);
    update = new RootUpdate(Dense.multiplyTransB(duals, inputs), errors, statement.target()::apply);
  }

  /** Whether an iterative eigensolver suits this rank. */
  static boolean suits(Statement statement, int rank) {
    return BlockLanczos.suits(statement.target().size(), batch(rank));
  }

  private static int batch(int rank) {
    return rank <= SMALLEST_BATCH ? SMALLEST_BATCH : 2 * Integer.highestOneBit(rank - 1);
  }

  @Override
  public DMatrixRMaj estimate(DMatrixRMaj inputs) {
    return estimate(inputs, tolerance);
  }

  private DMatrixRMaj estimate(DMatrixRMaj inputs, double within) {
    DMatrixRMaj signals = structured.solve(inputs, false, within).estimates();
    if (root.numRows > 0) {
      CommonOps_DDRM.addEquals(signals, update.combine(coefficients(inputs)));
    }
    return statement.target().apply(signals);
  }

  private DMatrixRMaj coefficients(DMatrixRMaj inputs) {
    return update.solve(Dense.multiplyTransB(inputs, duals));
  }

  /** With U the leading eigenvectors of C·Cᵀ, the map is U·(Uᵀ·Γx·Fᵀ·Γy⁻¹). */
  @Override
  public Factors factors(int rank) {
    if (rank == 0) {
      return Factors.none(statement.input().size(), statement.target().size());
    }
    DMatrixRMaj decoderRows = leading(rank).vectors();
    DMatrixRMaj inputs = timesCrossMoment(decoderRows);
    DMatrixRMaj encoder = structured.solve(inputs, true, tolerance).duals();
    if (root.numRows > 0) {
      CommonOps_DDRM.subtractEquals(encoder, Dense.multiply(coefficients(inputs), duals));
    }
    return new Factors(encoder, decoderRows).normaliseSigns();
  }

  @Override
  public double risk(int rank) {
    return Math.max(0, trace.get() - Vectors.sum(gains(rank)));
  }

  @Override
  public double[] gains(int rank) {
    return rank == 0 ? new double[0] : leading(rank).values();
  }

  @Override
  public RootUpdate influence() {
    return update;
  }

  /**
   * C·Cᵀ = Γx·Fᵀ·Γy⁻¹·F·Γx is the covariance of the estimates, and a product with it one estimate.
   */
  private synchronized Eigenpairs leading(int rank) {
    return batches
        .computeIfAbsent(
            batch(rank),
            count ->
                BlockLanczos.leading(
                    rows -> estimate(timesCrossMoment(rows)), statement.target().size(), count))
        .first(rank);
  }

  /** F·Γx·t for each row t of targets. */
  private DMatrixRMaj timesCrossMoment(DMatrixRMaj targets) {
    DMatrixRMaj signals = statement.target().adjoint(targets);
    DMatrixRMaj product = timesStructured.apply(signals.copy());
    if (root.numRows > 0) {
      CommonOps_DDRM.addEquals(product, Dense.multiply(Dense.multiplyTransB(signals, root), root));
    }
    return statement.input().apply(product);
  }

  private double computeTrace() {
    return Matrices.squaredNorm(statement.target().apply(root))
        + Vectors.sum(MapErrors.implicitVariances(statement));
  }

  /** The errors of the optimum with no limit on the rank, from this many probes of each source. */
  ErrorParts errors(int probes) {
    int targets = statement.target().size();
    int deviations = root.numRows - (statement.centred() ? 0 : 1);
    // With a probe for each value the errors are exact, and otherwise need only a few digits.
    double within = probes >= targets ? tolerance : PROBE_TOLERANCE;
    ErrorParts probed = Probes.errors(statement, probes, inputs -> estimate(inputs, within));
    // The residuals of the root are known without another solve.
    return new ErrorParts(
        new Lazy<>(() -> update.squaredResiduals(0, deviations, targets)),
        new Lazy<>(() -> update.squaredResiduals(deviations, root.numRows, targets)),
        probed.implicit(),
        probed.noise());
  }
}
