package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** White or photon noise of its own in each channel. */
final class ChannelNoise extends Noise {
  /** With more channels than this, the description does not list them. */
  private static final int MOST_LISTED = 4;

  private final List<Noise> channels;

  ChannelNoise(List<Noise> channels) {
    this.channels = channels;
  }

  private Noise at(int position) {
    return channels.get(position % channels.size());
  }

  /** A flat shape is taken to hold whole pixels, one after another. */
  private void requireChannels(Shape shape) {
    if (shape.isFlat()
        ? shape.size() % channels.size() != 0
        : shape.channels() != channels.size()) {
      throw Require.invalid(
          "the noise is for %d channels, but the samples are %s", channels.size(), shape);
    }
  }

  @Override
  public Samples addTo(Samples samples, long seed) {
    requireChannels(samples.shape());
    return addByDraws(
        samples,
        seed,
        sigmaAt(1),
        (clean, random, noisy) ->
            Arrays.setAll(noisy, j -> PhotonNoise.draw(at(j), clean[j], random)));
  }

  @Override
  public Noise atMean(double[] meanObservation) {
    if (!followsSignal()) {
      return this;
    }
    int size = Require.finite("meanObservation", meanObservation, meanObservation.length).length;
    requireChannels(Shape.of(size));
    return perCoordinate(Vectors.of(size, j -> at(j).sigmaAt(meanObservation[j])));
  }

  @Override
  public Noise averagedOver(double[] values) {
    int count = channels.size();
    return perChannel(
        IntStream.range(0, count)
            .mapToObj(
                c ->
                    at(c)
                        .averagedOver(
                            Vectors.of(values.length / count, i -> values[i * count + c])))
            .toArray(Noise[]::new));
  }

  @Override
  public Noise ofChannel(int channel) {
    return channels.get(Require.within("channel", channel, 0, channels.size() - 1));
  }

  @Override
  public double sigmaAt(double value) {
    return Math.sqrt(mean(each -> Math.pow(each.sigmaAt(value), 2)));
  }

  @Override
  public double gain() {
    return mean(Noise::gain);
  }

  @Override
  public OptionalDouble sigma() {
    return OptionalDouble.of(Math.sqrt(mean(each -> Math.pow(each.sigma().orElseThrow(), 2))));
  }

  private double mean(ToDoubleFunction<Noise> property) {
    return channels.stream().mapToDouble(property).average().orElseThrow();
  }

  @Override
  public boolean isIndependent() {
    return true;
  }

  @Override
  public boolean followsSignal() {
    return gain() > 0;
  }

  @Override
  public boolean fitsAnySize() {
    return true;
  }

  @Override
  public NoiseCovariance covarianceOn(Shape shape) {
    if (followsSignal()) {
      throw needsTheSignal();
    }
    requireChannels(shape);
    return new DiagonalCovariance(shape.size(), Vectors.of(shape.size(), j -> at(j).sigmaAt(0)));
  }

  @Override
  public String toString() {
    return channels.size() > MOST_LISTED
        ? "independent noise in "
            + channels.size()
            + " channels, with a typical sigma of "
            + sigmaAt(0)
        : channels.stream()
            .map(Noise::toString)
            .collect(Collectors.joining("; ", "noise by channel (", ")"));
  }
}
