package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.OptionalDouble;
import org.ejml.data.DMatrixRMaj;

/**
 * The joint second moments of a problem's input and target, for a signal whose covariance is
 * explicit. Both are projections of that signal, and the input has noise added.
 */
final class Joint {
  private final ExplicitMoments signal;
  private final Statement statement;
  private final Lazy<DMatrixRMaj> inputRoot;
  private final Lazy<DMatrixRMaj> targetRoot;

  Joint(ExplicitMoments signal, Statement statement) {
    this.signal = signal;
    this.statement = statement;
    inputRoot = new Lazy<>(() -> statement.input().apply(signal.root(statement.centred())));
    targetRoot = new Lazy<>(() -> statement.target().apply(signal.root(statement.centred())));
  }

  ExplicitMoments signal() {
    return signal;
  }

  Projection input() {
    return statement.input();
  }

  Projection target() {
    return statement.target();
  }

  Noise noise() {
    return statement.noiseAndRidge();
  }

  boolean centred() {
    return statement.centred();
  }

  /** Shared. Row k of both roots goes with the same hidden variable of unit variance. */
  DMatrixRMaj inputRoot() {
    return inputRoot.get();
  }

  DMatrixRMaj targetRoot() {
    return targetRoot.get();
  }

  double[] noiseVariances() {
    return noise().variances(input().size());
  }

  /** The noise's variance if it is white or absent. */
  OptionalDouble whiteVariance() {
    double[] variances = noiseVariances();
    for (double variance : variances) {
      if (variance != variances[0]) {
        return OptionalDouble.empty();
      }
    }
    return noise().isIndependent() ? OptionalDouble.of(variances[0]) : OptionalDouble.empty();
  }

  /** Whether the input is the signal itself, so that an unconstrained map makes no error. */
  boolean isDetermined() {
    return input().isWhole() && Vectors.max(noiseVariances()) == 0;
  }

  /** Whether the samples that can be left out are known in terms of the root. */
  boolean hasCoefficients() {
    Examples examples = statement.moments().sampling().examples();
    return examples == null || examples.coefficients() != null;
  }

  /** Whether there are so few distinct samples that a map can fit them all. */
  boolean mayInterpolate() {
    Examples examples = statement.moments().sampling().examples();
    return examples != null && examples.groupCount() <= input().size() + 1;
  }

  /** No optimal map has a higher rank. */
  int rankBound() {
    return Math.min(signal.rankBound(centred()), statement.maximumRank());
  }

  /** The size of each input value for a factorisation of its second moment. */
  double[] inputMatrixScale() {
    return input().scale(signal.matrixScale(centred()));
  }

  /** The size of each input value for a factorisation of its root. */
  double[] inputRootScale() {
    return rootScale(input(), inputRoot());
  }

  double[] targetRootScale() {
    return rootScale(target(), targetRoot());
  }

  private double[] rootScale(Projection side, DMatrixRMaj root) {
    double[] uncancelled = side.scale(signal.rootScale(centred()));
    double[] squares = Matrices.columnSquaredNorms(root);
    return Vectors.of(squares.length, j -> Math.max(uncancelled[j], Math.sqrt(squares[j])));
  }
}
