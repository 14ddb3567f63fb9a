package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.ColumnSpace;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * Autoencoding, and denoising of white noise with variance s². Input and target share Γx's
 * eigenvectors, so the map is V·diag(λ / (λ + s²))·Vᵀ and one eigendecomposition serves every rank.
 */
final class ShrinkageRoute implements Route {
  private final ExplicitMoments signal;
  private final boolean centred;
  private final double noiseVariance;

  ShrinkageRoute(Joint joint, double noiseVariance) {
    signal = joint.signal();
    centred = joint.centred();
    this.noiseVariance = noiseVariance;
  }

  @Override
  public Optional<GramSolution> byGram() {
    double trace = signal.trace(centred);
    if (signal.isDense()) {
      return Optional.of(new GramSolution(signal.matrix(centred), trace, this::lift, this::risks));
    }
    DMatrixRMaj root = signal.root(centred);
    return Optional.of(
        new GramSolution(
            Dense.rowGram(root),
            trace,
            left -> lift(left.withVectors(left.across(root))),
            this::risks));
  }

  @Override
  public SvdSolution bySvd() {
    RowSpace rowSpace = RowSpace.ifLarge(signal.root(centred), signal.rootScale(centred));
    Eigenpairs components = new ColumnSpace(rowSpace.root(), rowSpace.scale()).svd().right();
    return new SvdSolution(
        components,
        pairs -> lift(pairs.withVectors(rowSpace.widen().apply(pairs.vectors()))),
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
