package io.github.bayesrisk;

import io.github.bayesrisk.internal.linalg.ColumnSpace;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Eigenpairs;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * Autoencoding, and denoising of white noise with variance s². Input and target share Γx's
 * eigenvectors, so the map is V·diag(λ / (λ + s²))·Vᵀ and one eigendecomposition serves every rank.
 */
final class ShrinkageRoute implements Route {
  private final Spread signal;
  private final boolean centred;
  private final double noiseVariance;

  ShrinkageRoute(Joint joint, double noiseVariance) {
    signal = joint.signal();
    centred = joint.centred();
    this.noiseVariance = noiseVariance;
  }

  @Override
  public void requireRoom() {
    Memory.requireMatrix(
        signal.rankBound(centred), signal.rankBound(centred), 3, "use Moments.sketch");
  }

  @Override
  public Optional<QuickSolution> quick() {
    double energy = signal.energy(centred);
    if (signal.isDense()) {
      return Optional.of(
          new QuickSolution(signal.matrix(centred), energy, this::lift, this::risks));
    }
    DMatrixRMaj root = signal.root(centred);
    return Optional.of(
        new QuickSolution(
            Dense.rowGram(root),
            energy,
            left -> lift(left.withVectors(left.across(root))),
            this::risks));
  }

  @Override
  public CarefulSolution careful() {
    Narrowed narrowed = Narrowed.ifLarge(signal.root(centred), signal.rootScale(centred));
    Eigenpairs components = new ColumnSpace(narrowed.root(), narrowed.scale()).svd().right();
    return new CarefulSolution(
        components,
        pairs -> lift(pairs.withVectors(narrowed.widen().apply(pairs.vectors()))),
        risks(components.values()));
  }

  private Factors lift(Eigenpairs pairs) {
    return new Factors(
        Matrices.scaleRows(pairs.vectors(), i -> gain(pairs.value(i))), pairs.vectors());
  }

  private RiskCurve risks(double[] values) {
    double floor = noiseVariance * Vectors.sum(Vectors.of(values.length, i -> gain(values[i])));
    return new RiskCurve(floor, Vectors.of(values.length, i -> values[i] * gain(values[i])));
  }

  private double gain(double value) {
    return noiseVariance == 0 ? 1 : value / (value + noiseVariance);
  }
}
