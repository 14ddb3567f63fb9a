package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Fitted local maps, and all that can be asked of them. */
public record LocalModel(Origin origin, Cascade cascade) {
  /** What is wanted of one sample, in the user's units. */
  private interface Answer {
    double[] of(int index, Frame frame, double[] bars, Shape shape);
  }

  /** Refuses parts that do not fit together, which only a damaged file has. */
  public LocalModel {
    Neighbourhood neighbourhood = cascade.neighbourhood();
    if (neighbourhood.channels() != origin.output().units().channels()
        || neighbourhood.evidenceChannels() != origin.input().units().channels()) {
      throw Require.invalid("the maps do not fit samples of %s", origin.output().shape());
    }
  }

  /** The estimates. */
  public Samples apply(Samples observations) {
    Estimator start = origin.start();
    if (start != null && cascade.stages() == 0) {
      return start.apply(origin.accept(observations));
    }
    return answer(observations, null, false, (index, frame, bars, shape) -> estimate(frame));
  }

  /** Their error bars. */
  public Samples errorBars(Samples observations) {
    return answer(observations, null, true, (index, frame, bars, shape) -> bars);
  }

  /** The error bars of linear quantities of them. */
  public Samples errorBars(Samples observations, ForwardOperator quantities) {
    return answer(
        observations,
        quantities,
        true,
        (index, frame, bars, shape) -> cascade.texture().barsOf(quantities::apply, bars, shape));
  }

  /** The estimates, each with a draw of its error. */
  public Samples sample(Samples observations, long seed) {
    return answer(
        observations,
        null,
        true,
        (index, frame, bars, shape) -> {
          double[] draw = cascade.texture().draw(bars, shape, seed, index);
          Vectors.addScaled(draw, 1, estimate(frame));
          return draw;
        });
  }

  private double[] estimate(Frame frame) {
    return origin.output().units().restore(frame.estimate());
  }

  private Samples answer(
      Samples given, @Nullable ForwardOperator quantities, boolean withBars, Answer answer) {
    Samples observations = origin.accept(given);
    Shape shape = origin.shapeFor(observations);
    if (quantities != null) {
      Expect.shape(quantities.inputShape(), "the estimates", shape);
    }
    Shape result = quantities == null ? shape : quantities.outputShape();
    Estimator start = origin.start();
    Consistency consistency = origin.consistency();
    Units differences = origin.output().units().ofDifferences();
    return observations
        .mapBatches(
            result,
            (first, batch) -> {
              Samples starts = start == null ? null : start.apply(batch).load();
              if (starts != null) {
                Expect.shape(shape, "the start's estimates", Expect.unmasked(starts));
              }
              List<Frame> frames = origin.frames(batch, starts, null, shape);
              List<float[]> bars = cascade.run(frames, consistency, withBars);
              return Samples.concat(
                  Parallel.map(
                      frames.size(),
                      i -> {
                        double[] own = differences.restore(bars.get(i));
                        double[] values = answer.of(first + i, frames.get(i), own, shape);
                        return Samples.wrap(Matrices.rowView(values), result);
                      }));
            })
        .withUnit(origin.output().scale().unit());
  }

  @Override
  public String toString() {
    int stages = cascade.stages();
    String start = origin.start() == null ? "the inputs" : origin.start().toString();
    return stages == 0
        ? "local maps that gained nothing on held-out examples, and only add error bars to " + start
        : String.format(
            Locale.ROOT,
            "local maps in %d %s of %d classes, which gained %.2f dB on held-out examples over %s",
            stages,
            stages == 1 ? "stage" : "stages",
            cascade.rounds().get(0).stage().classes().count(),
            10 * Math.log10(cascade.startError() / cascade.error()),
            start);
  }
}
