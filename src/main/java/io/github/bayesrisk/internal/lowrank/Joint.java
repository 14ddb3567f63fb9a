package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import java.util.OptionalDouble;
import org.ejml.data.DMatrixRMaj;

/**
 * What every problem comes to: estimate one view of a signal from another view plus noise.
 *
 * @param centred whether the map has a bias, so that covariances replace second moments
 */
public record Joint(
    ExplicitMoments signal, Projection input, Noise noise, Projection target, boolean centred) {
  public Joint withCentring() {
    return new Joint(signal, input, noise, target, true);
  }

  public DMatrixRMaj inputRoot() {
    return input.root(centred);
  }

  public DMatrixRMaj targetRoot() {
    return target.root(centred);
  }

  public double[] noiseVariances() {
    return noise.variances(input.size());
  }

  /** The noise's variance if it is white or absent. */
  public OptionalDouble whiteVariance() {
    double[] variances = noiseVariances();
    for (double variance : variances) {
      if (variance != variances[0]) {
        return OptionalDouble.empty();
      }
    }
    return noise.isIndependent() ? OptionalDouble.of(variances[0]) : OptionalDouble.empty();
  }

  /** Whether the input is the signal itself, so that an unconstrained map makes no error. */
  public boolean isDetermined() {
    return input.isWhole() && Vectors.max(noiseVariances()) == 0;
  }

  /** No optimal map has a higher rank. */
  public int rankBound() {
    return Math.min(signal.rankBound(centred), Math.min(input.size(), target.size()));
  }

  /** The size of each input value for a factorisation of its second moment. */
  public double[] inputMatrixScale() {
    return input.scale(signal.matrixScale(centred));
  }

  /** The size of each value of a view for a factorisation of its root. */
  public double[] rootScale(Projection view) {
    double[] uncancelled = view.scale(signal.rootScale(centred));
    double[] energies = Matrices.columnSquaredNorms(view.root(centred));
    return Vectors.of(energies.length, j -> Math.max(uncancelled[j], Math.sqrt(energies[j])));
  }
}
