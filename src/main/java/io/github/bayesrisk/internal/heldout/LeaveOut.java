package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.lowrank.Influence;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.support.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The errors that optimal maps make on samples which are left out of their moments, with no new
 * fit.
 *
 * <p>The map is a ridge regression of x on F·x. If H is its hat matrix and R its residuals on a
 * group of samples, the map without that group has the residuals (I − H)⁻¹·R on it (Allen,
 * Technometrics 16(1), 1974). Noise is left out here, as its part of the error is known exactly.
 */
public final class LeaveOut {
  /**
   * Means over the samples.
   *
   * @param heldOut the squared error when the sample is left out
   * @param inSample the squared error when it is not
   * @param inflation the factor by which leaving it out multiplies an error that is unrelated to it
   */
  public record Errors(double heldOut, double inSample, double inflation) {}

  /** The hat matrix of a batch grows with the square of its rows. */
  private static final int MOST_ROWS = 256;

  /** A fit without one part in this many is within about 2% of the fit to all. */
  private static final int FOLDS = 24;

  /** What rounding can leave of a leverage of exactly 1, in sums over thousands of samples. */
  private static final double ROUNDING = 1e-11;

  private final Statement statement;
  private final Validation validation;
  private final Influence influence;

  public LeaveOut(Statement statement, Influence influence) {
    this.statement = statement;
    this.influence = influence;
    validation = new Validation(statement);
  }

  /** For the map with no limit on the rank, leaving out one group at a time. */
  public Errors unlimited(int enough) {
    return mean(
        validation.batches(mostRows(), enough),
        batch -> {
          Influence.Fit fit = influence.of(batch);
          DMatrixRMaj complement = complement(batch, fit);
          double[] sums = {0, Matrices.squaredNorm(fit.residuals()), 0};
          int from = 0;
          for (int to : batch.groupEnds()) {
            DMatrixRMaj inverse = inverse(CommonOps_DDRM.extract(complement, from, to, from, to));
            sums[0] +=
                to - from == 1
                    ? Math.pow(inverse.get(0), 2) * squaredNormOfRow(fit.residuals(), from)
                    : Matrices.squaredNorm(
                        Dense.multiply(inverse, Matrices.rows(fit.residuals(), from, to)));
            sums[2] += Matrices.squaredNorm(inverse);
            from = to;
          }
          return sums;
        });
  }

  /**
   * For each example, the factor by which leaving out its group multiplies its residual. It is
   * exact for a sample on its own or among copies of itself.
   */
  public double[] factors(Examples examples) {
    double[] factors = new double[examples.samples().count()];
    forEachGroup(
        examples,
        mostRows(),
        influence::withoutResiduals,
        (members, inverse, residuals) -> {
          DMatrixRMaj sums = CommonOps_DDRM.sumRows(inverse, null);
          IntStream.range(0, members.length)
              .forEach(i -> factors[members[i]] = Math.max(1, sums.get(i)));
        });
    return factors;
  }

  /** For each example, what leaving out its group adds to its residual. */
  DMatrixRMaj residualGrowth(Examples examples) {
    DMatrixRMaj growth = Matrices.allocate(examples.samples().count(), statement.target().size());
    forEachGroup(
        examples,
        Examples.ENOUGH,
        influence::of,
        (members, inverse, residuals) -> {
          DMatrixRMaj added = Dense.multiply(inverse, residuals.get());
          CommonOps_DDRM.subtractEquals(added, residuals.get());
          for (int i = 0; i < members.length; i++) {
            CommonOps_DDRM.insert(Matrices.rows(added, i, i + 1), growth, members[i], 0);
          }
        });
    return growth;
  }

  /** Hands over signals, measured from the centre, and their residuals when they are left out. */
  void forEachBatch(BiConsumer<DMatrixRMaj, DMatrixRMaj> visitor) {
    for (Supplier<Influence.Batch> next : validation.singleSamples(mostRows())) {
      Influence.Batch batch = next.get();
      Influence.Fit fit = influence.of(batch);
      DMatrixRMaj complement = complement(batch, fit);
      DMatrixRMaj residuals = fit.residuals();
      int from = 0;
      for (int to : batch.groupEnds()) {
        DMatrixRMaj inverse = inverse(CommonOps_DDRM.extract(complement, from, to, from, to));
        CommonOps_DDRM.insert(
            Dense.multiply(inverse, Matrices.rows(residuals, from, to)), residuals, from, 0);
        from = to;
      }
      visitor.accept(batch.signals().get(), residuals);
    }
  }

  private interface GroupVisitor {
    /** Takes the group's block of (I − H)⁻¹, and its residuals when it is not left out. */
    void visit(int[] members, DMatrixRMaj inverse, Supplier<DMatrixRMaj> residuals);
  }

  /** A group of more than {@code largest} examples is left out in parts. */
  private void forEachGroup(
      Examples examples,
      int largest,
      Function<Influence.Batch, Influence.Fit> fitOf,
      GroupVisitor visitor) {
    List<int[]> groups = new ArrayList<>();
    for (int[] group : Examples.randomGroups(examples.groups().get(), Integer.MAX_VALUE)) {
      for (int from = 0; from < group.length; from += largest) {
        groups.add(Arrays.copyOfRange(group, from, Math.min(group.length, from + largest)));
      }
    }
    for (List<int[]> chosen : Validation.packed(groups, mostRows())) {
      Influence.Batch batch = validation.ofGroups(examples, chosen);
      Influence.Fit fit = fitOf.apply(batch);
      DMatrixRMaj complement = complement(batch, fit);
      for (int i = 0; i < chosen.size(); i++) {
        int to = batch.groupEnds()[i];
        int from = to - chosen.get(i).length;
        visitor.visit(
            chosen.get(i),
            inverse(CommonOps_DDRM.extract(complement, from, to, from, to)),
            () -> Matrices.rows(fit.residuals(), from, to));
      }
    }
  }

  /**
   * What cutting that map to a rank adds to its errors, leaving out one fold at a time.
   *
   * <p>The cut projects onto the leading eigenvectors of the estimates' covariance. Leaving a fold
   * out changes that covariance by a low rank, so its new eigenvectors are sought among the old
   * leading ones and the fold's own rows.
   *
   * @param leading more of those eigenvectors than the rank, as rows
   * @param values their eigenvalues
   */
  Errors truncation(int rank, DMatrixRMaj leading, double[] values) {
    int rows = (int) Math.max(1, Math.min(mostRows() / 2.0, validation.count() / FOLDS));
    return mean(
        validation.batches(rows, Examples.ENOUGH),
        batch -> {
          Influence.Fit fit = influence.of(batch);
          int count = batch.ones().length;
          DMatrixRMaj both =
              coordinates(
                  Matrices.stack(statement.target().apply(batch.signals().get()), fit.residuals()),
                  leading);
          DMatrixRMaj targets = Matrices.rows(both, 0, count);
          DMatrixRMaj residuals = Matrices.rows(both, count, 2 * count);
          DMatrixRMaj newTargets =
              Dense.multiply(inverse(withoutMean(batch, fit.resolution())), targets);
          DMatrixRMaj newResiduals = Dense.multiply(inverse(complement(batch, fit)), residuals);
          // The estimates' covariance is the targets' less the errors', and each loses the fold's
          // term.
          DMatrixRMaj covariance = Dense.multiplyTransA(residuals, newResiduals);
          CommonOps_DDRM.subtractEquals(covariance, Dense.multiplyTransA(targets, newTargets));
          CommonOps_DDRM.scale(validation.weight(), covariance);
          Matrices.addToDiagonal(covariance, values);
          Matrices.mirrorLower(covariance);
          DMatrixRMaj kept =
              rank == 0
                  ? new DMatrixRMaj(0, both.numCols)
                  : new SymmetricEigen(covariance).leading(rank).vectors();
          DMatrixRMaj keptBefore = CommonOps_DDRM.identity(rank, both.numCols);
          return new double[] {
            outside(newTargets, kept) - outside(newResiduals, kept),
            outside(targets, keptBefore) - outside(residuals, keptBefore),
            0
          };
        });
  }

  private int mostRows() {
    return Math.min(MOST_ROWS, Memory.rowsPerBatch(statement.moments().shape().size()));
  }

  private static Errors mean(
      List<Supplier<Influence.Batch>> batches, Function<Influence.Batch, double[]> sumsOf) {
    double[] total = new double[3];
    double count = 0;
    for (Supplier<Influence.Batch> next : batches) {
      Influence.Batch batch = next.get();
      Vectors.addScaled(total, 1, sumsOf.apply(batch));
      count += Vectors.dot(batch.ones(), batch.ones());
    }
    return new Errors(total[0] / count, total[1] / count, total[2] / count);
  }

  /** I − H for the map of rank 0, which only estimates the mean. */
  private DMatrixRMaj withoutMean(Influence.Batch batch, double resolution) {
    DMatrixRMaj matrix = CommonOps_DDRM.identity(batch.ones().length);
    CommonOps_DDRM.scale(1 + resolution, matrix);
    Matrices.addOuterProduct(matrix, -validation.meanWeight(), batch.ones());
    return matrix;
  }

  /** I − H. */
  private DMatrixRMaj complement(Influence.Batch batch, Influence.Fit fit) {
    DMatrixRMaj matrix = withoutMean(batch, fit.resolution());
    CommonOps_DDRM.addEquals(matrix, -validation.weight(), fit.products());
    DMatrixRMaj slack = fit.slack();
    if (slack != null) {
      // The rows of a root that span their own samples leave nothing here but rounding.
      if (CommonOps_DDRM.elementMaxAbs(matrix) < ROUNDING) {
        matrix.zero();
      }
      CommonOps_DDRM.addEquals(matrix, validation.weight(), slack);
    }
    return matrix;
  }

  private static DMatrixRMaj inverse(DMatrixRMaj symmetric) {
    return symmetric.numRows == 1
        ? Matrices.rowView(Vectors.reciprocals(symmetric.data))
        : Cholesky.of(symmetric).factor().timesInverse(CommonOps_DDRM.identity(symmetric.numRows));
  }

  /** Each row along the leading vectors, and then along a basis of what that leaves of the rows. */
  private static DMatrixRMaj coordinates(DMatrixRMaj rows, DMatrixRMaj leading) {
    DMatrixRMaj along = Dense.multiplyTransB(rows, leading);
    DMatrixRMaj rest = CommonOps_DDRM.subtract(rows, Dense.multiply(along, leading), null);
    double[] lengths =
        Arrays.stream(Matrices.rowSquaredNorms(rows))
            .map(length -> 1e-4 * Math.sqrt(length))
            .toArray();
    DMatrixRMaj across = Cholesky.of(Dense.rowGram(rest), lengths).factor().transpose();
    return Matrices.transpose(Matrices.stack(Matrices.transpose(along), across));
  }

  /** The squared length of the rows outside the span of orthonormal vectors. */
  private static double outside(DMatrixRMaj rows, DMatrixRMaj vectors) {
    DMatrixRMaj inside = Dense.multiply(Dense.multiplyTransB(rows, vectors), vectors);
    return Matrices.squaredNorm(CommonOps_DDRM.subtract(rows, inside, inside));
  }

  private static double squaredNormOfRow(DMatrixRMaj rows, int row) {
    return Vectors.dot(rows.data, row * rows.numCols, rows.data, row * rows.numCols, rows.numCols);
  }
}
