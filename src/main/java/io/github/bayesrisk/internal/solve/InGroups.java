package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Runs an iterative method on every observation, in parallel. They go in the groups that the
 * operator prefers, so that a dense F can serve many in one product.
 */
public final class InGroups {
  /** An iterative method, for one thread. */
  @FunctionalInterface
  public interface Method {
    /** Writes each estimate, which starts as zeros. It may overwrite the observations. */
    List<Outcome> solve(List<double[]> observations, List<double[]> estimates);
  }

  /** Words the exception for a sample that has not converged. */
  @FunctionalInterface
  public interface Failure {
    /** The exception to throw. */
    RuntimeException of(int sample, Outcome outcome, Samples lastEstimate);
  }

  private final ForwardOperator operator;
  private final Function<ForwardOperator.Worker, Method> newMethod;
  private final Failure failure;

  private InGroups(
      ForwardOperator operator,
      Function<ForwardOperator.Worker, Method> newMethod,
      Failure failure) {
    this.operator = operator;
    this.newMethod = newMethod;
    this.failure = failure;
  }

  /** The estimates. The first failure ends the work. */
  public static Samples solve(
      ForwardOperator operator,
      Samples observations,
      Function<ForwardOperator.Worker, Method> newMethod,
      Failure failure) {
    Expect.shape(operator.outputShape(), "the observations", observations);
    var driver = new InGroups(operator, newMethod, failure);
    boolean singly = groupSize(operator, observations.count()) == 1;
    return observations.mapBatches(
        operator.inputShape(),
        (first, batch) -> {
          int count = batch.count();
          // The samples of a last round that would leave threads idle get those threads too.
          int split = singly ? count - count % Parallel.workers() : count;
          return Steps.of(
              "solving",
              count,
              steps -> {
                List<Samples> solved = new ArrayList<>();
                solved.addAll(driver.solveAll(batch.slice(0, split), first, steps));
                solved.addAll(driver.solveAll(batch.slice(split, count), first + split, steps));
                return Samples.concat(solved);
              });
        });
  }

  private List<Samples> solveAll(Samples batch, int first, Steps steps) {
    Samples[] solved = new Samples[batch.count()];
    forEach(
        operator,
        solved.length,
        worker -> {
          Method method = newMethod.apply(worker);
          return (from, to) -> {
            List<Samples> done = solveGroup(method, batch.slice(from, to), first + from);
            System.arraycopy(done.toArray(), 0, solved, from, to - from);
            steps.advance(to - from);
          };
        });
    return List.of(solved);
  }

  /** Work on the observations {@code from} to {@code to - 1}. */
  @FunctionalInterface
  interface Task {
    void run(int from, int to);
  }

  /** Cuts this many observations into groups, and gives each thread a task with its own worker. */
  static void forEach(
      ForwardOperator operator, int count, Function<ForwardOperator.Worker, Task> newTask) {
    forEach(operator, count, 1, newTask);
  }

  /** The same in groups of at least this size, as far as that leaves no thread idle. */
  static void forEach(
      ForwardOperator operator,
      int count,
      int least,
      Function<ForwardOperator.Worker, Task> newTask) {
    int groups =
        Math.max(
            Parallel.parts(count, Math.max(least, groupSize(operator, count))),
            Math.min(count, Parallel.workers()));
    Parallel.forEachWithWorker(
        groups,
        () -> {
          Task task = newTask.apply(operator.newWorker());
          return group ->
              task.run(
                  Parallel.boundary(count, groups, group),
                  Parallel.boundary(count, groups, group + 1));
        });
  }

  private static int groupSize(ForwardOperator operator, int count) {
    return count > 1 ? operator.newWorker().groupSize() : 1;
  }

  private List<Samples> solveGroup(Method method, Samples group, int first) {
    Shape shape = operator.inputShape();
    List<double[]> estimates =
        IntStream.range(0, group.count()).mapToObj(i -> new double[shape.size()]).toList();
    List<Outcome> outcomes =
        method.solve(IntStream.range(0, group.count()).mapToObj(group::get).toList(), estimates);
    List<Samples> solved = new ArrayList<>();
    for (int i = 0; i < estimates.size(); i++) {
      Outcome outcome = outcomes.get(i);
      // An iteration that has overflowed has no estimate to offer.
      double[] values = Double.isNaN(outcome.error()) ? new double[shape.size()] : estimates.get(i);
      solved.add(Samples.wrap(Matrices.rowView(values), shape));
      if (!outcome.converged()) {
        throw failure.of(first + i, outcome, solved.get(i).withUnit(group.unit()));
      }
    }
    return solved;
  }
}
