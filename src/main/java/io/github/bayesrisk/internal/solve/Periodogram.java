package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;

/**
 * Away from the border a convolution's singular vectors are waves, so an FFT gives its spectrum.
 */
public final class Periodogram {
  private final Grid grid;
  private final Fourier fourier;
  private final double[] real;
  private final double[] imaginary;

  private Periodogram(int[] lengths) {
    grid = new Grid(lengths);
    fourier = new Fourier(lengths);
    real = new double[grid.size()];
    imaginary = new double[grid.size()];
  }

  public static SingularSpectrum of(Convolution convolution, Samples observations) {
    int[] lengths = convolution.outputShape().spatialAxes();
    int channels = convolution.outputShape().channels();
    var periodogram = new Periodogram(lengths);
    Samples kernel = convolution.kernel();
    double[] squares = new double[periodogram.real.length];
    Selection.wrapping(lengths, kernel.shape().dimensions())
        .transpose(kernel.get(0), Channel.ONLY, periodogram.real, Channel.ONLY);
    periodogram.addPower(squares);
    double[] window = periodogram.window();
    double[] energies = new double[squares.length];
    observations.forEachBatch(
        (first, batch) -> {
          for (int sample = 0; sample < batch.count(); sample++) {
            double[] y = batch.get(sample);
            for (int channel = 0; channel < channels; channel++) {
              periodogram.addWindowed(y, new Channel(channel, channels), window, energies);
            }
          }
        });
    return new SingularSpectrum(squares, energies, observations.count() * channels, 0, 0);
  }

  /**
   * Hann's, with a norm of 1. Without it the jump between opposite borders would pass for noise.
   */
  private double[] window() {
    double[] window = Vectors.of(grid.size(), i -> 1);
    for (int axis = 0; axis < grid.axes(); axis++) {
      int length = grid.length(axis);
      double[] along = Vectors.of(length, i -> Math.pow(Math.sin(Math.PI * (i + 0.5) / length), 2));
      for (int i = 0; i < window.length; i++) {
        window[i] *= along[grid.coordinate(i, axis)];
      }
    }
    Vectors.scale(window, 1 / Vectors.norm(window));
    return window;
  }

  /** The mean goes to frequency zero alone, as the window would spread it. */
  private void addWindowed(double[] y, Channel channel, double[] window, double[] energies) {
    Arrays.setAll(real, i -> y[i * channel.count() + channel.index()]);
    double mean = Vectors.sum(real) / real.length;
    Arrays.setAll(real, i -> window[i] * (real[i] - mean));
    addPower(energies);
    energies[0] += real.length * mean * mean;
  }

  /** Adds the squared spectrum of what {@code real} holds. */
  private void addPower(double[] sums) {
    Arrays.fill(imaginary, 0);
    fourier.forward(real, imaginary);
    for (int i = 0; i < sums.length; i++) {
      sums[i] += real[i] * real[i] + imaginary[i] * imaginary[i];
    }
  }
}
