package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/** F and the noise as the iterative solvers use them, with what is worth computing only once. */
final class Measurement {
  /** The values in all the random draws that a preconditioner is estimated from. */
  private static final int DRAWN_VALUES = 1 << 19;

  private static final int MOST_DRAWS = 64;

  private final ForwardOperator operator;
  private final Noise noise;

  /** One number if the noise is white. */
  private final double[] variances;

  private final Lazy<Optional<NormalMatrix>> separable = new Lazy<>(this::separableIfPossible);
  private final Lazy<NormalMatrix> normal =
      new Lazy<>(() -> separable.get().orElseGet(() -> new NormalMatrix.ByOperator(this)));

  Measurement(ForwardOperator operator, Noise noise) {
    this.operator = operator;
    this.noise = noise;
    variances = noise.variances(noise.sigma().isPresent() ? 1 : operator.outputShape().size());
  }

  /** The measurement of a problem that is not one of pairs. */
  static Measurement of(Statement statement) {
    ForwardOperator operator = statement.input().operator();
    return new Measurement(
        operator != null ? operator : Identity.of(statement.input().shape()),
        statement.noiseAndRidge());
  }

  ForwardOperator operator() {
    return operator;
  }

  Noise noise() {
    return noise;
  }

  int inputs() {
    return operator.inputShape().size();
  }

  int outputs() {
    return operator.outputShape().size();
  }

  double variance(int output) {
    return variances[variances.length == 1 ? 0 : output];
  }

  /** Whether Γε is diagonal and has an inverse. */
  boolean hasNoiseEverywhere() {
    return noise.isIndependent() && Arrays.stream(variances).allMatch(variance -> variance > 0);
  }

  /** Multiplies each row by Γε⁻¹, in place, and returns the rows. */
  DMatrixRMaj divideByNoise(DMatrixRMaj rows) {
    return variances.length == 1
        ? Matrices.scaleRows(rows, i -> 1 / variances[0])
        : Matrices.scaleColumns(rows, Vectors.reciprocals(variances));
  }

  /** The fixed draws that preconditioners are estimated from. */
  Draws draws() {
    int count = Math.max(1, Math.min(MOST_DRAWS, DRAWN_VALUES / Math.max(inputs(), outputs())));
    return new Draws(Seeds.PROBES, 0, 0, count);
  }

  /** Fᵀ·Γε⁻¹·F in the cosine basis. */
  NormalMatrix normal() {
    return normal.get();
  }

  /** Whether {@link #normal} is so nearly diagonal that iterating costs less than any matrix. */
  boolean isSeparable() {
    return separable.get().isPresent();
  }

  private Optional<NormalMatrix> separableIfPossible() {
    return variances.length == 1 && variances[0] > 0 && operator.inputShape().hasSpatialAxes()
        ? SeparableNormalMatrix.of(operator, variances[0])
        : Optional.empty();
  }
}
