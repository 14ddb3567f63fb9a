package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How observations become {@link Frame}s. This is all that the three ways to make local maps differ
 * in.
 *
 * @param start gives the first estimate. With none, that is the evidence
 * @param input the side of the observations, whose units are those of the evidence
 * @param output the side of the targets
 * @param startError the start's mean squared error, which sets the data step
 */
public record Origin(
    @Nullable Estimator start, Evidence evidence, Side input, Side output, double startError) {
  /** What the maps read beside the estimate. */
  public enum Evidence {
    /** The observation, with each pixel repeated over those of the target that it covers. */
    OBSERVATION,
    /** The first estimate, since the observation does not lie on the target's pixels. */
    START,
    /** The estimate after a data step of the start's problem. */
    DATA_STEP
  }

  /** Refuses a start that does not suit the evidence, which only a damaged file has. */
  public Origin {
    if (evidence == Evidence.DATA_STEP
        ? !(start instanceof Solved)
        : evidence == Evidence.START && start == null) {
      throw Require.invalid(
          "the maps' start is %s, but they were fitted to another", String.valueOf(start));
    }
  }

  /** What the examples on one side were like. */
  public record Side(Shape shape, Scale scale, Units units) {
    static Side of(Samples samples, Shape shape) {
      return new Side(shape, Scale.of(samples), Units.of(samples));
    }

    Side withUnits(Units other) {
      return new Side(shape, scale, other);
    }
  }

  /** For the posterior of an inverse problem, whose targets are like these at any size. */
  static Origin behind(Posterior start, Side target, double startError) {
    Statement statement = problemOf(start).statement();
    return new Origin(
        start,
        Evidence.DATA_STEP,
        new Side(statement.input().shape(), Scale.UNKNOWN, target.units),
        new Side(statement.target().shape(), target.scale, target.units),
        startError);
  }

  /** How many pixels of the target one of the input covers along each axis, if that is whole. */
  static Optional<Grid> factors(Shape input, Shape target) {
    if (!input.hasSpatialAxes() || input.spatialAxes().length != target.spatialAxes().length) {
      return Optional.empty();
    }
    var own = new Grid(input.spatialAxes());
    int[] lengths = target.spatialAxes();
    return IntStream.range(0, own.axes()).allMatch(axis -> lengths[axis] % own.length(axis) == 0)
        ? Optional.of(own.withLengths(axis -> lengths[axis] / own.length(axis)))
        : Optional.empty();
  }

  /** The factors that the patches keep to. */
  public Grid factors() {
    return Optional.of(input.shape)
        .filter(shape -> evidence != Evidence.START)
        .flatMap(shape -> factors(shape, output.shape))
        // A sinogram may divide the image's size by chance, but hardly by one factor throughout.
        .filter(found -> evidence == Evidence.OBSERVATION || isEven(found))
        .orElseGet(() -> ones(output.shape));
  }

  static Grid ones(Shape shape) {
    return new Grid(shape.spatialAxes()).withLengths(axis -> 1);
  }

  private static boolean isEven(Grid factors) {
    return IntStream.range(0, factors.axes()).map(factors::length).distinct().count() == 1;
  }

  private static Problem problemOf(@Nullable Estimator start) {
    return ((Solved) Objects.requireNonNull(start)).heldOut().problem();
  }

  /** The data step, if there is one. */
  @Nullable Consistency consistency() {
    if (evidence != Evidence.DATA_STEP) {
      return null;
    }
    Statement statement = problemOf(start).statement();
    return new Consistency(
        Objects.requireNonNull(statement.input().operator()),
        statement.noise(),
        output.units,
        startError);
  }

  /** Observations as the maps need them, or a refusal of those of another kind. */
  Samples accept(Samples observations) {
    if (evidence == Evidence.DATA_STEP) {
      return problemOf(start).align(observations);
    }
    Shape shape = observations.shape();
    if (evidence == Evidence.OBSERVATION
        && (shape.spatialAxes().length != input.shape.spatialAxes().length
            || shape.channels() != input.shape.channels())) {
      throw Require.invalid(
          "the shape of the observations is %s, but the maps were fitted to %s: any size will do,"
              + " with the same axes and channels",
          shape, input.shape);
    }
    Expect.sameScale(input.scale, "the maps' inputs", observations, "the observations");
    return observations;
  }

  /** The shape of the estimates of accepted observations. */
  Shape shapeFor(Samples observations) {
    Shape shape = observations.shape();
    if (evidence == Evidence.OBSERVATION) {
      Grid factors = factors();
      return output.shape.withSpatialAxes(
          factors.perAxis(axis -> factors.length(axis) * shape.spatialAxes()[axis]));
    }
    // Only the start knows what it makes of another size.
    return shape.equals(input.shape) || evidence == Evidence.DATA_STEP
        ? output.shape
        : Objects.requireNonNull(start)
            .apply(observations.slice(0, Math.min(1, observations.count())))
            .shape();
  }

  /**
   * The frames of samples in memory.
   *
   * @param starts the start's estimates, if there is a start
   * @param truths in training
   */
  List<Frame> frames(
      Samples observations, @Nullable Samples starts, @Nullable Samples truths, Shape shape) {
    var grid = new Grid(shape.spatialAxes());
    return Parallel.map(
        observations.count(),
        i -> {
          float[] seen =
              evidence == Evidence.OBSERVATION
                  ? enlarged(input.units.standardise(Expect.unmasked(observations), i), grid)
                  : output.units.standardise(Objects.requireNonNull(starts), i);
          return new Frame(
              grid,
              starts == null ? withChannels(seen) : output.units.standardise(starts, i),
              seen,
              evidence == Evidence.DATA_STEP ? observations.get(i) : new double[0],
              truths == null ? new float[0] : output.units.standardise(truths, i));
        });
  }

  private float[] enlarged(float[] values, Grid grid) {
    Grid factors = factors();
    if (factors.size() == 1) {
      return values;
    }
    Grid small = grid.withLengths(axis -> grid.length(axis) / factors.length(axis));
    int channels = input.units.channels();
    float[] large = new float[grid.size() * channels];
    for (int row : grid.rowOffsets(grid)) {
      int from = small.point(axis -> grid.coordinate(row, axis) / factors.length(axis));
      for (int x = 0; x < grid.rowLength(); x++) {
        int pixel = from + x / factors.rowLength();
        System.arraycopy(values, pixel * channels, large, (row + x) * channels, channels);
      }
    }
    return large;
  }

  /** A copy with the target's channels. If the input has fewer, they are repeated. */
  private float[] withChannels(float[] seen) {
    int given = input.units.channels();
    int wanted = output.units.channels();
    if (given == wanted) {
      return seen.clone();
    }
    float[] first = new float[seen.length / given * wanted];
    for (int i = 0; i < first.length; i++) {
      first[i] = seen[i / wanted * given + i % wanted % given];
    }
    return first;
  }
}
