package io.github.bayesrisk.internal.singular;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The {@link Band}s of any operator, from its products alone. The Lanczos iteration on FFᵀ gives
 * yᵀf(FFᵀ)y for every smooth f (Golub and Meurant's quadrature), and on random vectors it gives the
 * trace. With f a filter for one range of s², these are a band's energy and its count.
 *
 * <p>Reaching down to singular values of s takes about 5‖F‖ / s steps.
 */
public final class Quadrature {
  private static final int FIRST_STEPS = 24;
  private static final int MOST_STEPS = 900;
  private static final int MOST_STEPS_FOR_NOISE = 180;

  /** Each filter's edge is this far below the last, in s². */
  private static final double EDGE_RATIO = 2;

  private static final int MOST_EDGES = 36;

  /** Later observations are left out once this many values are in. */
  private static final int OBSERVED_VALUES = 1 << 16;

  /** The random vectors have at least this many values together. */
  private static final int PROBE_VALUES = 8000;

  private static final int MOST_VECTORS = 64;

  /** F does not see the mean if it keeps less than this share of a constant, relative to noise. */
  private static final double BLIND = 0.1;

  private final Lanczos observed;
  private final Lanczos random;
  private final double samplesPerProbe;

  /**
   * The signals' means are so strong that they would leak into the bands. So they are taken out,
   * and what λ does to them is found from FᵀF and a constant.
   */
  private final Lanczos constant;

  private final double squaredMeans;

  private Quadrature(int inputs, Product forward, Product adjoint, Samples observations) {
    int size = observations.shape().size();
    int probes = Math.min(MOST_VECTORS, Parallel.parts(PROBE_VALUES, size));
    int used =
        Math.min(
            observations.count(), Math.min(MOST_VECTORS, Parallel.parts(OBSERVED_VALUES, size)));
    List<double[]> signals =
        Stream.generate(() -> new double[inputs]).limit(Math.max(probes, used)).toList();
    Product gram =
        (from, to) -> {
          adjoint.write(from, signals.subList(0, from.size()));
          forward.write(signals.subList(0, from.size()), to);
        };
    SplittableRandom signs = Seeds.PROBES.stream(0, 0);
    double[] reached = new double[size];
    forward.write(List.of(Vectors.of(inputs, i -> signs.nextGaussian())), List.of(reached));
    double[] first = observations.get(0);
    // Where F has no output and y is exactly zero, as in unsampled k-space, nothing was measured.
    IntToDoubleFunction probe =
        i -> reached[i] == 0 && first[i] == 0 ? 0 : signs.nextBoolean() ? 1 : -1;
    List<double[]> ys = IntStream.range(0, used).mapToObj(observations::get).toList();
    List<double[]> ones = List.of(Vectors.of(inputs, i -> 1));
    List<double[]> image = List.of(new double[size]);
    forward.write(ones, image);
    double gain = Vectors.dot(reached, reached) / inputs;
    squaredMeans = removeMultiples(image.get(0), BLIND * gain * inputs, ys);
    observed = new Lanczos(gram, ys);
    constant =
        new Lanczos(
            (from, to) -> {
              forward.write(from, image);
              adjoint.write(image, to);
            },
            ones);
    random =
        new Lanczos(gram, Stream.generate(() -> Vectors.of(size, probe)).limit(probes).toList());
    samplesPerProbe = (double) used / probes;
  }

  /** Takes the best multiple of a vector off each y, and returns the sum of the squared factors. */
  private static double removeMultiples(double[] vector, double least, List<double[]> ys) {
    double square = Vectors.dot(vector, vector);
    double sum = 0;
    for (double[] y : ys) {
      double factor = square > least ? Vectors.dot(vector, y) / square : 0;
      Vectors.addScaled(y, -factor, vector);
      sum += factor * factor;
    }
    return sum;
  }

  /** Tikhonov's best λ for some observations behind F, if they tell. */
  public static Optional<Double> lambda(
      int inputs, Product forward, Product adjoint, Samples observations) {
    var quadrature = new Quadrature(inputs, forward, adjoint, observations);
    return quadrature.model(MOST_STEPS).map(quadrature::lambda);
  }

  /** The sigma of the noise, or about its upper limit, if the observations tell. */
  public static Optional<Double> sigma(
      int inputs, Product forward, Product adjoint, Samples observations) {
    return new Quadrature(inputs, forward, adjoint, observations)
        .model(MOST_STEPS_FOR_NOISE)
        .map(SpectrumModel::sigma);
  }

  private double lambda(SpectrumModel model) {
    return model.lambda(each -> squaredMeans * constant.shrunkBy(each));
  }

  /** Goes on until the bands reach below the λ that they call for. */
  private Optional<SpectrumModel> model(int mostSteps) {
    for (int steps = FIRST_STEPS; ; steps += steps / 2) {
      observed.extendTo(steps);
      random.extendTo(steps);
      constant.extendTo(steps);
      double[] edges = settledEdges();
      Optional<SpectrumModel> model = SpectrumModel.of(bands(edges));
      double reach = Arrays.stream(edges).min().orElse(Double.POSITIVE_INFINITY);
      if (steps >= mostSteps
          || edges.length == MOST_EDGES
          || model.filter(each -> lambda(each) >= reach).isPresent()) {
        return model;
      }
    }
  }

  private double[] settledEdges() {
    return DoubleStream.iterate(random.scale() / 2, edge -> edge / EDGE_RATIO)
        .limit(MOST_EDGES)
        .takeWhile(edge -> observed.isSettled(edge) && random.isSettled(edge))
        .toArray();
  }

  /**
   * What lies between each edge and the next, with all that is above the first or below the last.
   */
  private List<Band> bands(double[] edges) {
    List<Band> bands = new ArrayList<>();
    Lanczos.Sums counts = random.below(Double.POSITIVE_INFINITY);
    double energy = observed.below(Double.POSITIVE_INFINITY).squares();
    double rank = 0;
    for (int k = 0; k <= edges.length; k++) {
      Lanczos.Sums countsBelow = k < edges.length ? random.below(edges[k]) : Lanczos.Sums.NONE;
      double energyBelow = k < edges.length ? observed.below(edges[k]).squares() : 0;
      double count = counts.squares() - countsBelow.squares();
      // A band with less than one vector holds only the tails of its neighbours.
      if (count >= 1) {
        double square = Math.max(0, counts.weighted() - countsBelow.weighted()) / count;
        var band = new Band();
        band.add(
            samplesPerProbe * count,
            Band.octaveOfRank(rank + count / 2 / random.vectors()),
            square,
            square,
            Math.max(0, energy - energyBelow));
        bands.add(band);
        rank += count / random.vectors();
        counts = countsBelow;
        energy = energyBelow;
      }
    }
    return bands;
  }
}
