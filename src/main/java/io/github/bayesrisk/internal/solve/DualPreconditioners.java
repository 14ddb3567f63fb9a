package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/** Approximations of B⁻¹, for a {@link DualIteration} under any prior. Threads can share each. */
final class DualPreconditioners {
  /**
   * A value whose variance is below this share of the largest is rounding error, and shows nothing.
   */
  private static final double BLIND = 1e-26;

  private final Equations equations;

  /** The variance that the signal gives each value, from a few draws. */
  private final Lazy<double[]> signalVariances = new Lazy<>(this::drawVariances);

  DualPreconditioners(Equations equations) {
    this.equations = equations;
  }

  /** From B's diagonal. Samples of a Fourier transform are nearly uncorrelated. */
  LinearMap byDiagonal() {
    double[] variances = signalVariances.get().clone();
    Vectors.addScaled(variances, equations.lambda(), equations.noise().variances());
    double[] inverse = Vectors.reciprocals(variances);
    return LinearMap.ofEach((in, out) -> Matrices.scaleColumns(Iteration.copy(in, out), inverse));
  }

  /**
   * From the prior's spectrum. Behind a mask with a few holes, B is most of S + λ·Γε, and that part
   * of its inverse is close to B's.
   */
  LinearMap byPrior(Spectrum spectrum) {
    double floor =
        Arrays.stream(equations.prior().diagonal()).average().orElse(0)
            + equations.lambda() * Math.pow(equations.noise().rootMeanVariance(), 2);
    return bySpectrum(spectrum.plus(Spectrum.white(spectrum.shape(), floor)));
  }

  /** F†ᵀ·S⁻¹·F†, for a separable F. Without noise it is B⁻¹ itself, if F has an inverse. */
  LinearMap byAxes(Spectrum spectrum) {
    SingularBasis singular = equations.measurement().basis().orElseThrow();
    UnaryOperator<DMatrixRMaj> back = singular.pseudoinverse();
    UnaryOperator<DMatrixRMaj> forth =
        singular.transposedPseudoinverse(equations.measurement().outputs());
    Spectrum inverse = spectrum.inverse();
    CosineTransform basis = Spectrum.basis(spectrum.shape());
    return LinearMap.ofEach(
        (in, out) ->
            Iteration.copy(
                forth.apply(inverse.multiply(back.apply(Matrices.rowView(in)), basis)).data, out));
  }

  /** From the spectrum of observations, which behind a blur or downsampling is nearly all of B. */
  LinearMap byObservations() {
    Shape shape = equations.operator().outputShape();
    return bySpectrum(
        new Periodogram(FrequencyBins.smooth(shape))
            .add(equations.simulate(equations.measurement().draws()))
            .smoothed(shape, Periodogram.ROUGH));
  }

  /**
   * Values that show nothing of the signal, such as hidden pixels, are kept apart from the rest.
   */
  private LinearMap bySpectrum(Spectrum spectrum) {
    Spectrum inverse = spectrum.inverse();
    CosineTransform basis = Spectrum.basis(spectrum.shape());
    double[] signal = signalVariances.get();
    double[] noise = equations.noise().variances();
    int[] blind = IntStream.range(0, signal.length).filter(j -> signal[j] == 0).toArray();
    double[] precisions =
        Vectors.reciprocals(Vectors.of(blind.length, k -> equations.lambda() * noise[blind[k]]));
    return LinearMap.ofEach(
        (in, out) -> {
          DMatrixRMaj row = Iteration.copy(in, out);
          for (int j : blind) {
            out[j] = 0;
          }
          inverse.multiply(row, basis);
          for (int k = 0; k < blind.length; k++) {
            out[blind[k]] = precisions[k] * in[blind[k]];
          }
        });
  }

  /**
   * Signs and not Gaussian values are drawn, which makes this exact for a diagonal under a mask.
   */
  private double[] drawVariances() {
    Measurement measurement = equations.measurement();
    Draws draws = measurement.draws();
    double[] variances = new double[measurement.outputs()];
    for (UnaryOperator<DMatrixRMaj> root : equations.prior().roots()) {
      DMatrixRMaj signs = draws.white(measurement.inputs());
      Arrays.setAll(signs.data, i -> Math.signum(signs.data[i]));
      DMatrixRMaj seen = OperatorRows.apply(measurement.operator(), root.apply(signs));
      Vectors.addScaled(variances, 1.0 / seen.numRows, Matrices.columnSquaredNorms(seen));
    }
    double rounding = BLIND * Vectors.max(variances);
    return Vectors.of(variances.length, j -> variances[j] > rounding ? variances[j] : 0);
  }
}
