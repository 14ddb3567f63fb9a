package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.noise.NoiseBasis;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/** D·Φ·D, where Φ is diagonal in the noise's basis, and D holds a factor for each value. */
final class StationaryCovariance extends NoiseCovariance {
  /** A variance below this share of the largest is rounding error, as at a zero of a filter. */
  private static final double NONE = 1e-14;

  private final NoiseBasis basis;
  private final double[] spectrum;
  private final double[] scales;
  private final double[] inverseScales;
  private final Lazy<double[]> roots;
  private final Lazy<double[]> inverseRoots;
  private final Lazy<double[]> precisions;
  private final Lazy<double[]> variances;

  /** The scales are empty if D is the identity. */
  StationaryCovariance(NoiseSpectrum noise, double[] scales, Shape shape) {
    super(shape.size());
    basis = new NoiseBasis(noise, shape);
    double[] all = basis.variances();
    double least = NONE * Vectors.max(all);
    Arrays.setAll(all, k -> all[k] > least ? all[k] : 0);
    spectrum = all;
    this.scales = scales;
    inverseScales = Vectors.reciprocals(scales);
    roots = new Lazy<>(() -> Vectors.of(all.length, k -> Math.sqrt(all[k])));
    inverseRoots = new Lazy<>(() -> Vectors.reciprocals(roots.get()));
    precisions = new Lazy<>(() -> Vectors.reciprocals(all));
    variances = new Lazy<>(basis::variancesOfValues);
  }

  @Override
  public double[] variances() {
    return scaled(scaled(Matrices.rowView(variances.get().clone()), scales), scales).data;
  }

  @Override
  public boolean isDefinite() {
    return Arrays.stream(spectrum).allMatch(variance -> variance > 0);
  }

  @Override
  public DMatrixRMaj multiply(DMatrixRMaj rows) {
    return scaled(filtered(scaled(rows, scales), spectrum), scales);
  }

  @Override
  public DMatrixRMaj divide(DMatrixRMaj rows) {
    return scaled(filtered(scaled(rows, inverseScales), precisions.get()), inverseScales);
  }

  @Override
  public DMatrixRMaj colour(DMatrixRMaj rows) {
    return scaled(filtered(rows, roots.get()), scales);
  }

  @Override
  public DMatrixRMaj whiten(DMatrixRMaj rows) {
    return filtered(scaled(rows, inverseScales), inverseRoots.get());
  }

  private DMatrixRMaj filtered(DMatrixRMaj rows, double[] gains) {
    return basis.inverse(Matrices.scaleColumns(basis.forward(rows), gains));
  }

  private static DMatrixRMaj scaled(DMatrixRMaj rows, double[] factors) {
    return factors.length == 0 ? rows : Matrices.scaleColumns(rows, factors);
  }
}
