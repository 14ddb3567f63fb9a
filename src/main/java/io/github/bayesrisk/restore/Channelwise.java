package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Removes independent noise that follows the brightness or differs between the channels. Each
 * channel is changed until its noise is white with a sigma of 1. Channels that show the same things
 * are denoised together, and help each other. Others, such as two stains, would only mislead each
 * other's search for similar patches. A channel that has no noise stays as it is.
 */
final class Channelwise {
  /** Channels show the same things if their detail has at least this correlation. */
  private static final double RELATED = 0.5;

  /** Detail is the difference between pixels this far apart, which outweighs strong noise. */
  private static final int APART = 4;

  private static final int SAMPLED = 1 << 14;

  private final double[] values;
  private final Shape shape;
  private final Context context;
  private final int channels;

  private Channelwise(double[] values, Shape shape, Context context) {
    this.values = values;
    this.shape = shape;
    this.context = context;
    channels = shape.channels();
  }

  /** The image without its noise, in a new array. */
  static double[] denoise(double[] values, Shape shape, Context context) {
    var work = new Channelwise(values, shape, context);
    int[] noisy = IntStream.range(0, shape.channels()).filter(work::hasNoise).toArray();
    double[] result = values.clone();
    work.related(noisy).forEach(group -> work.denoise(group, result));
    context.keepPossible(result, shape.channels());
    return result;
  }

  private boolean hasNoise(int channel) {
    Noise noise = context.noise().ofChannel(channel);
    return noise.gain() > 0 || noise.sigmaAt(0) > 0;
  }

  private Stabiliser stabiliser(int channel) {
    Noise noise = context.noise().ofChannel(channel);
    return noise.gain() > 0 ? new Anscombe(noise) : Stabiliser.dividingBy(noise.sigmaAt(0));
  }

  private void denoise(int[] group, double[] result) {
    int count = group.length;
    double[] white = new double[values.length / channels * count];
    for (int k = 0; k < count; k++) {
      Stabiliser stabiliser = stabiliser(group[k]);
      for (int i = k, from = group[k]; i < white.length; i += count, from += channels) {
        white[i] = stabiliser.forward(values[from]);
      }
    }
    double[] clean = Scales.denoise(white, withChannels(count), 1, context.denoiser());
    for (int k = 0; k < count; k++) {
      Stabiliser stabiliser = stabiliser(group[k]);
      for (int i = k, to = group[k]; i < white.length; i += count, to += channels) {
        result[to] = stabiliser.inverse(clean[i]);
      }
    }
  }

  private Shape withChannels(int count) {
    if (count == channels) {
      return shape;
    }
    int[] axes = shape.spatialAxes();
    return shape.isVolume()
        ? Shape.volume(axes[0], axes[1], axes[2], count)
        : Shape.image(axes[0], axes[1], count);
  }

  /** Groups the channels so that each is with all that it is related to. */
  private List<int[]> related(int[] noisy) {
    int pairs = Math.min(SAMPLED, values.length / channels - APART);
    // One noise for all channels is that of one sensor, whose channels show one scene.
    if (noisy.length < 2
        || pairs < SAMPLED / 16
        || context.noise().ofChannel(0) == context.noise()) {
      return noisy.length == 0 ? List.of() : List.of(noisy);
    }
    DMatrixRMaj products = Dense.columnGram(detail(noisy, pairs));
    // The noise adds 2 to the variance of a difference. A channel with no more can join any other.
    double[] signals =
        Arrays.stream(Matrices.diagonal(products))
            .map(sum -> Math.max(0, sum - 2.0 * pairs))
            .toArray();
    int[] labels = IntStream.range(0, noisy.length).toArray();
    for (int a = 0; a < noisy.length; a++) {
      for (int b = 0; b < a; b++) {
        if (Math.abs(products.get(a, b))
            > RELATED * Math.sqrt(signals[a] * signals[b]) + 6 * Math.sqrt(pairs)) {
          int from = labels[a];
          int to = labels[b];
          Arrays.setAll(labels, k -> labels[k] == from ? to : labels[k]);
        }
      }
    }
    return Arrays.stream(labels)
        .distinct()
        .mapToObj(
            label ->
                IntStream.range(0, noisy.length)
                    .filter(k -> labels[k] == label)
                    .map(k -> noisy[k])
                    .toArray())
        .toList();
  }

  private DMatrixRMaj detail(int[] noisy, int pairs) {
    var detail = new DMatrixRMaj(pairs, noisy.length);
    for (int k = 0; k < noisy.length; k++) {
      Stabiliser stabiliser = stabiliser(noisy[k]);
      for (int n = 0; n < pairs; n++) {
        int at =
            Parallel.boundary(values.length / channels - APART, pairs, n) * channels + noisy[k];
        detail.set(
            n,
            k,
            stabiliser.forward(values[at]) - stabiliser.forward(values[at + APART * channels]));
      }
    }
    return detail;
  }
}
