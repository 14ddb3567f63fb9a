package io.github.bayesrisk.graph;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.DefiniteFactor;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * The lasso on a growing set of features. Coordinate descent finds which are in use, and Newton's
 * steps on those finish what descent would take very long over when features are correlated.
 */
final class Lasso {
  private static final int MAX_ROUNDS = 60;
  private static final int FIRST_FEATURES = 32;
  private static final int MAX_CYCLES = 30;
  private static final int SWEEPS = 10;
  private static final int NEWTON_STEPS = 8;

  /**
   * With more features than samples in use, it turns Newton's step into one that drops a feature.
   */
  private static final double DAMPING = 1e-12;

  private final double[][] gram;
  private final double[] beta;

  /** Each feature's inner product with the residual. */
  private final double[] pulls;

  /** Half the penalty: the pull that it takes to move a coefficient from zero. */
  private final double threshold;

  private Lasso(double[][] gram, double[] beta, double[] pulls, double threshold) {
    this.gram = gram;
    this.beta = beta;
    this.pulls = pulls;
    this.threshold = threshold;
  }

  /** Empty if it does not converge, which is left to the interior-point method. */
  static Optional<Objective.Solution> solve(Objective objective) {
    Design design = objective.design;
    double threshold = objective.absolute[0] / 2;
    double[] beta = new double[design.size()];
    for (int round = 0; round < MAX_ROUNDS; round++) {
      double[] residual = design.residual(beta);
      double[] pulls = design.pulls(residual);
      // The residual, shrunk until no pull exceeds the threshold, is feasible for the dual problem.
      double share = threshold / Arrays.stream(pulls).map(Math::abs).reduce(threshold, Math::max);
      double bound =
          share
              * (2 * Vectors.dot(residual, design.target)
                  - share * Vectors.dot(residual, residual));
      var solution = new Objective.Solution(beta, objective.value(beta, residual), bound, round);
      if (objective.accepts(solution)) {
        return Optional.of(solution);
      }
      int[] chosen = choose(design, beta, pulls, threshold);

      DMatrixRMaj rows = Matrices.selectRows(design.features, chosen);
      var lasso =
          new Lasso(
              Matrices.toArrays(Dense.rowGram(rows)),
              Vectors.of(chosen.length, i -> beta[chosen[i]]),
              Vectors.of(chosen.length, i -> pulls[chosen[i]]),
              threshold);
      lasso.minimise();
      for (int i = 0; i < chosen.length; i++) {
        beta[chosen[i]] = lasso.beta[i];
      }
    }
    return Optional.empty();
  }

  /** The features in use, and as many again of those that would lower the objective most. */
  private static int[] choose(Design design, double[] beta, double[] pulls, double threshold) {
    int[] used = IntStream.range(0, beta.length).filter(j -> beta[j] != 0).toArray();
    double[] gains =
        Vectors.of(
            beta.length,
            j ->
                beta[j] != 0 || pulls[j] == 0
                    ? -Double.MAX_VALUE
                    : (Math.abs(pulls[j]) - threshold) / Math.sqrt(design.squaredNorms[j]));
    double[] sorted = gains.clone();
    Arrays.sort(sorted);
    int more = Math.min(beta.length, Math.max(FIRST_FEATURES, used.length));
    double least = Math.max(sorted[beta.length - more], -Double.MAX_VALUE / 2);
    return IntStream.concat(
            Arrays.stream(used),
            IntStream.range(0, beta.length).filter(j -> gains[j] >= least).limit(2L * more))
        .toArray();
  }

  private void minimise() {
    for (int cycle = 0; cycle < MAX_CYCLES; cycle++) {
      for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int i = 0; i < beta.length; i++) {
          double pull = pulls[i] + gram[i][i] * beta[i];
          move(
              i,
              Math.abs(pull) <= threshold
                  ? 0
                  : (pull - Math.copySign(threshold, pull)) / gram[i][i]);
        }
      }
      boolean arrived = false;
      for (int step = 0; step < NEWTON_STEPS && !arrived; step++) {
        arrived = newtonStep();
      }
      if (arrived
          && IntStream.range(0, beta.length)
              .allMatch(i -> beta[i] != 0 || Math.abs(pulls[i]) <= threshold * (1 + 1e-12))) {
        return;
      }
    }
  }

  /** Heads for the minimum with the present signs. False if a coefficient reaches zero first. */
  private boolean newtonStep() {
    int[] used = IntStream.range(0, beta.length).filter(i -> beta[i] != 0).toArray();
    var matrix = new DMatrixRMaj(used.length, used.length);
    Runnable fill =
        () -> {
          for (int i = 0; i < used.length; i++) {
            for (int k = 0; k < i; k++) {
              matrix.unsafe_set(i, k, gram[used[i]][used[k]]);
            }
            matrix.unsafe_set(i, i, gram[used[i]][used[i]] * (1 + DAMPING));
          }
        };
    double[] change =
        DefiniteFactor.of(matrix, fill)
            .solve(
                Vectors.of(
                    used.length, i -> pulls[used[i]] - Math.copySign(threshold, beta[used[i]])));
    double[] limits =
        Vectors.of(
            used.length, i -> beta[used[i]] * change[i] < 0 ? -beta[used[i]] / change[i] : 2);
    double length = Arrays.stream(limits).reduce(1, Math::min);
    for (int i = 0; i < used.length; i++) {
      move(used[i], limits[i] == length ? 0 : beta[used[i]] + length * change[i]);
    }
    return length == 1;
  }

  private void move(int i, double value) {
    if (value != beta[i]) {
      Vectors.addScaled(pulls, beta[i] - value, gram[i]);
      beta[i] = value;
    }
  }
}
