package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.NoiseCovariance;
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
  private final NoiseCovariance noise;
  private final Lazy<DMatrixRMaj> inputRoot;
  private final Lazy<DMatrixRMaj> targetRoot;

  Joint(ExplicitMoments signal, Statement statement) {
    this.signal = signal;
    this.statement = statement;
    noise = statement.noiseAndRidge();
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

  NoiseCovariance noise() {
    return noise;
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

  /** The noise's variance if it is white or absent. */
  OptionalDouble whiteVariance() {
    return noise.isWhite()
        ? OptionalDouble.of(Math.pow(noise.rootMeanVariance(), 2))
        : OptionalDouble.empty();
  }

  /** Whether the noise can be made white without a matrix. */
  boolean hasQuickWhitening() {
    return noise.isDefinite() && !noise.isDense();
  }

  /** Whether the input is the signal itself, so that an unconstrained map makes no error. */
  boolean isDetermined() {
    return input().isWhole() && statement.isNoiseless();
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

  /** The number of groups that samples are left out in, or else that of the root's rows, plus 1. */
  int groupCount() {
    Examples examples = statement.moments().sampling().examples();
    return examples != null ? examples.groupCount() : inputRoot().numRows + 1;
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
