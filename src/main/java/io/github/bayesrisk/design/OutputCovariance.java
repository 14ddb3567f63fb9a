package io.github.bayesrisk.design;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.solve.MethodChoice;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The two matrices that decide what any outputs are worth, as products with rows: their covariance
 * K = FΓFᵀ + Γε, and M = FΓ²Fᵀ. Measuring the set S lowers the risk by tr(K⁻¹M), both taken on S.
 */
final class OutputCovariance {
  /** Rows times K, and times M. */
  record Products(DMatrixRMaj k, DMatrixRMaj m) {}

  /** Multiplying every unit vector takes seconds, up to this many values in all. */
  private static final long MOST_UNIT_VALUES = 1L << 29;

  /** A root of this many values is multiplied in parts, as many on every machine. */
  private static final int PARALLEL_VALUES = 1 << 19;

  private static final int PARTS = 8;

  private static final int SPARE_DIRECTIONS = 128;
  private static final double NEGLIGIBLE = 0.02;

  private final Candidates candidates;
  private final ForwardOperator operator;
  private final SignalMoments moments;
  private final DMatrixRMaj root;
  private final UnaryOperator<DMatrixRMaj> implicit;
  private final NoiseCovariance noise;

  OutputCovariance(Candidates candidates, Statement statement) {
    this(
        candidates,
        statement.moments(),
        statement.moments().explicit().root(true),
        statement.noiseAndRidge());
  }

  private OutputCovariance(
      Candidates candidates, SignalMoments moments, DMatrixRMaj root, NoiseCovariance noise) {
    this.candidates = candidates;
    operator = candidates.operator();
    this.moments = moments;
    this.root = root;
    implicit = moments.implicit().multiplication();
    this.noise = noise;
  }

  /**
   * With only the root's leading directions, if the rest hardly bears on a choice of this many
   * outputs. Smooth fields have far fewer directions than examples.
   */
  OutputCovariance trimmedFor(int outputs) {
    int rank = 2 * outputs + SPARE_DIRECTIONS;
    if (2 * rank > root.numRows || MethodChoice.isSmall(root.numCols)) {
      return this;
    }
    DMatrixRMaj sketch = Dense.multiplyTransB(Seeds.SKETCH.gaussian(rank, root.numCols, 1), root);
    DMatrixRMaj leading = Dense.multiply(Householder.of(sketch).basis(), root);
    double[] energies = Matrices.rowSquaredNorms(leading);
    double total = Matrices.squaredNorm(root);
    // No choice can explain more than about as many directions as it has outputs.
    double unexplained = total - Arrays.stream(energies).limit(outputs).sum();
    return total - Vectors.sum(energies) <= NEGLIGIBLE * unexplained
        ? new OutputCovariance(candidates, moments, leading, noise)
        : this;
  }

  Candidates candidates() {
    return candidates;
  }

  SignalMoments moments() {
    return moments;
  }

  NoiseCovariance noise() {
    return noise;
  }

  /** About how many values one product reads. */
  long cost() {
    return (root.numRows + 32L) * root.numCols + 32L * noise.size();
  }

  /** Γ times each row. */
  DMatrixRMaj prior(DMatrixRMaj signals) {
    DMatrixRMaj result = implicit.apply(signals.copy());
    if (signals.numRows == 1) {
      int parts = (long) root.numRows * root.numCols < PARALLEL_VALUES ? 1 : PARTS;
      Parallel.map(parts, part -> throughRoot(signals.data, part, parts))
          .forEach(sum -> Vectors.addScaled(result.data, 1, sum));
    } else if (root.numRows > 0) {
      CommonOps_DDRM.addEquals(result, Dense.multiply(Dense.multiplyTransB(signals, root), root));
    }
    return result;
  }

  /** RᵀRx for a part of the root's rows. Each is read from memory once, which sets the time. */
  private double[] throughRoot(double[] signal, int part, int parts) {
    double[] sum = new double[root.numCols];
    double[] row = new double[root.numCols];
    int end = Parallel.boundary(root.numRows, parts, part + 1);
    for (int i = Parallel.boundary(root.numRows, parts, part); i < end; i++) {
      System.arraycopy(root.data, i * row.length, row, 0, row.length);
      Vectors.addScaled(sum, Vectors.dot(row, signal), row);
    }
    return sum;
  }

  DMatrixRMaj timesK(DMatrixRMaj rows) {
    return withNoise(prior(OperatorRows.adjoint(operator, rows)), rows);
  }

  Products times(DMatrixRMaj rows) {
    return times(rows, this::prior);
  }

  private Products times(DMatrixRMaj rows, UnaryOperator<DMatrixRMaj> covariance) {
    DMatrixRMaj signals = covariance.apply(OperatorRows.adjoint(operator, rows));
    return new Products(
        withNoise(signals, rows), OperatorRows.apply(operator, covariance.apply(signals)));
  }

  private DMatrixRMaj withNoise(DMatrixRMaj signals, DMatrixRMaj rows) {
    DMatrixRMaj result = OperatorRows.apply(operator, signals);
    CommonOps_DDRM.addEquals(result, noise.multiply(rows.copy()));
    return result;
  }

  /** Whether {@link #blocks} takes no more than seconds. */
  boolean affordsBlocks() {
    return isPointwise()
        || (long) noise.size() * Math.max(noise.size(), root.numCols) <= MOST_UNIT_VALUES;
  }

  /** Whether the implicit part and the noise have their blocks in closed form. */
  private boolean isPointwise() {
    StructuredCovariance part = moments.implicit();
    int channels = moments.shape().channels();
    boolean withinPixels =
        IntStream.range(0, candidates.count())
            .mapToObj(candidates::members)
            .allMatch(group -> group[0] / channels == group[group.length - 1] / channels);
    return noise.isDiagonal()
        && (part.isZero()
            || (operator.asDiagonal().isPresent()
                && (part.spectrum().isEmpty()
                    || (withinPixels && part.asSpectrum(moments.shape()).isPresent()))));
  }

  /** The blocks of K and M within each group. */
  GroupBlocks blocks() {
    var blocks = new GroupBlocks(candidates);
    if (isPointwise()) {
      addPointwise(blocks);
    } else {
      int[] all = candidates.outputsOf(Vectors.naturalOrder(candidates.count()));
      candidates.forEachBatch(
          all,
          (units, first) ->
              blocks.setRows(first, times(units, rows -> implicit.apply(rows.copy()))));
    }
    // With Γ = RᵀR + S, the rest of Γ² is the symmetric part of Rᵀ(RΓ + RS).
    int batch = Memory.rowsPerBatch(Math.max(noise.size(), root.numCols));
    for (int first = 0; first < root.numRows; first += batch) {
      DMatrixRMaj rows = Matrices.rows(root, first, Math.min(first + batch, root.numRows));
      DMatrixRMaj partners = prior(rows);
      CommonOps_DDRM.addEquals(partners, implicit.apply(rows.copy()));
      double[][] u = Matrices.toArrays(OperatorRows.apply(operator, rows));
      double[][] w = Matrices.toArrays(OperatorRows.apply(operator, partners));
      for (int i = 0; i < u.length; i++) {
        Vectors.scale(w[i], 0.5);
        blocks.add(1, u[i], w[i]);
      }
    }
    return blocks;
  }

  private void addPointwise(GroupBlocks blocks) {
    double[] variances = noise.variances();
    blocks.add((i, j) -> i == j ? variances[i] : 0, (i, j) -> 0);
    StructuredCovariance part = moments.implicit();
    if (part.isZero()) {
      return;
    }
    double[] gains = operator.asDiagonal().orElseThrow();
    GroupBlocks.Entries once;
    GroupBlocks.Entries twice;
    if (part.spectrum().isEmpty()) {
      double[] diagonal = part.variances(gains.length);
      once = (i, j) -> i == j ? diagonal[i] : 0;
      twice = (i, j) -> i == j ? diagonal[i] * diagonal[i] : 0;
    } else {
      Spectrum spectrum = part.asSpectrum(moments.shape()).orElseThrow();
      once = withinPixels(spectrum, false);
      twice = withinPixels(spectrum, true);
    }
    blocks.add(
        (i, j) -> gains[i] * gains[j] * once.at(i, j),
        (i, j) -> gains[i] * gains[j] * twice.at(i, j));
  }

  /** The entries of a stationary covariance, or of its square, between a pixel's channels. */
  private static GroupBlocks.Entries withinPixels(Spectrum spectrum, boolean squared) {
    int channels = spectrum.shape().channels();
    double[] all = spectrum.blocks();
    double[][] byDistance = new double[channels][];
    for (int distance = 0; distance < channels; distance++) {
      // Each entry that far from the diagonal takes the diagonal's place.
      double[] moved = new double[all.length];
      for (int row = 0; row < all.length / channels; row++) {
        int column = (row + distance) % channels;
        int partner = row - row % channels + column;
        moved[row * channels + row % channels] =
            squared
                ? Vectors.dot(all, row * channels, all, partner * channels, channels)
                : all[row * channels + column];
      }
      byDistance[distance] = new Spectrum(spectrum.bins(), moved).variances();
    }
    return (i, j) -> byDistance[Math.floorMod(j - i, channels)][i];
  }
}
