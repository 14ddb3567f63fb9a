package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.samples.Expect;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Operators that are applied one after another. Its structure is derived from theirs.
 *
 * @param parts as they were given, none of them a composition
 * @param steps those that change anything, or else the first
 */
record Composition(List<ForwardOperator> parts, List<ForwardOperator> steps)
    implements ForwardOperator {
  static Composition of(ForwardOperator first, ForwardOperator second) {
    Expect.shape(second.inputShape(), "the first operator's output", first.outputShape());
    List<ForwardOperator> parts =
        Stream.concat(first.parts().stream(), second.parts().stream()).toList();
    // Where a flat shape meets an image, even an identity changes what the axes mean.
    boolean aligned = isAligned(parts);
    List<ForwardOperator> steps =
        parts.stream().filter(part -> !(aligned && part.isIdentity())).toList();
    return new Composition(parts, steps.isEmpty() ? parts.subList(0, 1) : steps);
  }

  private static boolean isAligned(List<ForwardOperator> parts) {
    return IntStream.range(1, parts.size())
        .allMatch(i -> parts.get(i - 1).outputShape().equals(parts.get(i).inputShape()));
  }

  @Override
  public Shape inputShape() {
    return parts.get(0).inputShape();
  }

  @Override
  public Shape outputShape() {
    return parts.get(parts.size() - 1).outputShape();
  }

  @Override
  public Samples apply(Samples signals) {
    Samples result = signals;
    for (ForwardOperator step : steps) {
      result = step.apply(result);
    }
    return result;
  }

  @Override
  public Samples adjoint(Samples observations) {
    Samples result = observations;
    for (int i = steps.size() - 1; i >= 0; i--) {
      result = steps.get(i).adjoint(result);
    }
    return result;
  }

  @Override
  public boolean isIdentity() {
    return steps.size() == 1 && steps.get(0).isIdentity();
  }

  @Override
  public boolean isDense() {
    return steps.stream().anyMatch(ForwardOperator::isDense);
  }

  @Override
  public Optional<double[]> asDiagonal() {
    return derived(
        ForwardOperator::asDiagonal,
        (inner, outer) -> Optional.of(Vectors.of(inner.length, i -> inner[i] * outer[i])));
  }

  @Override
  public Optional<Convolution> asConvolution() {
    return derived(ForwardOperator::asConvolution, Convolution::merged);
  }

  @Override
  public Optional<Axes> axes() {
    return derived(ForwardOperator::axes, (inner, outer) -> Optional.of(product(outer, inner)));
  }

  /** A structure that every step has, joined from the first to the last. */
  private <T> Optional<T> derived(
      Function<ForwardOperator, Optional<T>> structure, BiFunction<T, T, Optional<T>> join) {
    Optional<T> all = isAligned(steps) ? structure.apply(steps.get(0)) : Optional.empty();
    for (ForwardOperator step : steps.subList(1, steps.size())) {
      all = all.flatMap(inner -> structure.apply(step).flatMap(outer -> join.apply(inner, outer)));
    }
    return all;
  }

  private static Axes product(Axes outer, Axes inner) {
    return new Axes(
        IntStream.range(0, inner.matrices().size())
            .mapToObj(
                axis -> Dense.multiply(outer.matrices().get(axis), inner.matrices().get(axis)))
            .toList());
  }

  @Override
  public Optional<ForwardOperator> resized(Shape shape) {
    Optional<ForwardOperator> all =
        isAligned(steps) ? steps.get(0).resized(shape) : Optional.empty();
    for (ForwardOperator step : steps.subList(1, steps.size())) {
      all = all.flatMap(inner -> step.resized(inner.outputShape()).map(inner::then));
    }
    return all;
  }

  @Override
  public Worker newWorker() {
    List<Worker> workers = steps.stream().map(ForwardOperator::newWorker).toList();
    int group = workers.stream().mapToInt(Worker::groupSize).max().orElseThrow();
    if (group > 1 && workers.size() > 1) {
      return GroupWorker.bySamples(this, group);
    }
    Worker all = workers.get(0);
    for (int i = 1; i < workers.size(); i++) {
      all = chained(all, new double[steps.get(i).inputShape().size()], workers.get(i));
    }
    return all;
  }

  private static Worker chained(Worker inner, double[] between, Worker outer) {
    return WorkerOperator.workerOf(
        (signal, observation) -> {
          inner.apply(signal, between);
          outer.apply(between, observation);
        },
        (observation, signal) -> {
          outer.adjoint(observation, between);
          inner.adjoint(between, signal);
        });
  }

  @Override
  public String toString() {
    return parts.stream().map(String::valueOf).collect(Collectors.joining(", then "));
  }
}
