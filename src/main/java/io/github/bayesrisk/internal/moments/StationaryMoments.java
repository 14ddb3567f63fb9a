package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Moments with one mean for each channel, and a {@link Spectrum} for a covariance. */
public final class StationaryMoments {
  /** Rows are taken in blocks of this many values, 4 MB, which bounds the memory. */
  private static final int BLOCK_VALUES = 1 << 19;

  /**
   * Each frequency of an image's spectrum is estimated from this many values. Chance ripples act as
   * correlations over long distances, and cost inpainting 0.5 dB on training photographs with 200.
   */
  private static final double IMAGE_VALUES = 5000;

  private StationaryMoments() {}

  /** With each frequency estimated on its own. */
  public static SignalMoments raw(Samples samples) {
    return of(samples, FrequencyBins.all(samples.shape()), Periodogram::raw);
  }

  /** With a smooth spectrum, for a shape with the samples' axes and channels but any size. */
  public static SignalMoments smoothed(Samples samples, Shape shape) {
    Shape own = samples.shape();
    if (own.channels() != shape.channels()
        || own.spatialAxes().length != shape.spatialAxes().length) {
      throw Require.invalid(
          "shape is %s, but must have the %d spatial axes and %d channels of the samples, which are"
              + " %s",
          shape, own.spatialAxes().length, own.channels(), own);
    }
    // A signal has few neighbours to each frequency, and its resonances are worth keeping.
    double values = own.isFlat() ? Periodogram.ROUGH : IMAGE_VALUES;
    return of(
        samples, FrequencyBins.smooth(own), periodogram -> periodogram.smoothed(shape, values));
  }

  /**
   * The stationary part of a blend, at its full weight, for another shape with the same axes and
   * channels.
   */
  public static SignalMoments resized(SignalMoments blend, Shape shape) {
    Spectrum part =
        blend
            .structured()
            .spectrum()
            .orElseThrow(
                () ->
                    Require.invalid(
                        "the samples were taken for a table of %s values, whose prior has no other"
                            + " size",
                        blend.shape()));
    int channels = shape.channels();
    double[] mean = blend.mean().value();
    DMatrixRMaj levels =
        CommonOps_DDRM.sumCols(DMatrixRMaj.wrap(mean.length / channels, channels, mean), null);
    CommonOps_DDRM.scale((double) channels / mean.length, levels);
    return of(
        Periodogram.smoothed(part, shape, 1).scaled(1 / (1 - blend.sampling().share())),
        new Mean(levels.data, new double[channels], shape.size(), blend.count()),
        blend.unit());
  }

  private static SignalMoments of(
      Samples samples, FrequencyBins bins, Function<Periodogram, Spectrum> estimate) {
    int step = Math.max(1, BLOCK_VALUES / samples.shape().size());
    int channels = samples.shape().channels();
    // Sums are taken from the first pixel, so that a huge mean costs no accuracy.
    double[] origin = new double[channels];
    samples.copyPartTo(0, 0, channels, origin, 0);
    double[] offset = new double[channels];
    double pixels = (double) samples.count() * samples.shape().size() / channels;
    samples.forEachBatch(
        step,
        (first, batch) -> {
          double[] values = batch.toMatrix().data;
          for (int c = 0; c < channels; c++) {
            double sum = 0;
            for (int at = c; at < values.length; at += channels) {
              sum += values[at] - origin[c];
            }
            offset[c] += sum / pixels;
          }
        });
    var periodogram = new Periodogram(bins);
    samples.forEachBatch(
        step,
        (first, batch) -> {
          DMatrixRMaj rows = batch.toMatrix();
          for (int c = 0; c < channels; c++) {
            for (int at = c; at < rows.data.length; at += channels) {
              rows.data[at] = (rows.data[at] - origin[c]) - offset[c];
            }
          }
          periodogram.add(rows);
        });
    Spectrum spectrum = estimate.apply(periodogram);
    return of(
            spectrum,
            new Mean(origin, offset, spectrum.shape().size(), samples.count()),
            samples.unit())
        .withNames(spectrum.shape().equals(samples.shape()) ? samples.columnNames() : List.of());
  }

  /** The moments with this spectrum and mean. */
  public static SignalMoments of(Spectrum spectrum, Mean mean, Scale.Unit unit) {
    return new SignalMoments(
        spectrum.shape(),
        unit,
        mean,
        null,
        new StructuredCovariance(spectrum),
        new double[0],
        Sampling.NONE);
  }
}
