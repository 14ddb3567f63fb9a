package io.github.bayesrisk;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.OptionalDouble;
import org.ejml.data.DMatrixRMaj;

/**
 * What every problem comes to: estimate one view of a signal from another view plus noise.
 *
 * @param centred whether the map has a bias, so that covariances replace second moments
 */
record Joint(Spread signal, View input, Noise noise, View target, boolean centred) {
  Joint withCentring() {
    return new Joint(signal, input, noise, target, true);
  }

  DMatrixRMaj inputRoot() {
    return input.root(centred);
  }

  DMatrixRMaj targetRoot() {
    return target.root(centred);
  }

  double[] noiseVariances() {
    return noise.variances(input.size());
  }

  /** The noise's variance if it is white or absent. */
  OptionalDouble whiteVariance() {
    double[] variances = noiseVariances();
    for (double variance : variances) {
      if (variance != variances[0]) {
        return OptionalDouble.empty();
      }
    }
    return noise.isIndependent() ? OptionalDouble.of(variances[0]) : OptionalDouble.empty();
  }

  /** Whether the input is the signal itself, so that an unconstrained map makes no error. */
  boolean isDetermined() {
    return input.isWhole() && Vectors.max(noiseVariances()) == 0;
  }

  /** No optimal map has a higher rank. */
  int rankBound() {
    return Math.min(signal.rankBound(centred), Math.min(input.size(), target.size()));
  }

  /** The size of each input value for a factorisation of its second moment. */
  double[] inputMatrixScale() {
    return input.scale(signal.matrixScale(centred));
  }

  /** The size of each value of a view for a factorisation of its root. */
  double[] rootScale(View view) {
    double[] uncancelled = view.scale(signal.rootScale(centred));
    double[] energies = Matrices.columnSquaredNorms(view.root(centred));
    return Vectors.of(energies.length, j -> Math.max(uncancelled[j], Math.sqrt(energies[j])));
  }
}
