package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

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

  private InGroups() {}

  /** The estimates, in memory. The first failure ends the work. */
  public static Samples solve(
      ForwardOperator operator,
      Samples observations,
      Function<ForwardOperator.Worker, Method> newMethod,
      Failure failure) {
    operator.outputShape().requireFits("the observations", observations);
    Shape shape = operator.inputShape();
    int preferred = observations.count() > 1 ? operator.newWorker().groupSize() : 1;
    List<Samples> parts =
        new ArrayList<>(List.of(Samples.wrap(new DMatrixRMaj(0, shape.size()), shape)));
    observations.forEachBatch(
        (first, batch) -> {
          int count = batch.count();
          Samples[] solved = new Samples[count];
          int groups =
              Math.max(Parallel.parts(count, preferred), Math.min(count, Parallel.workers()));
          Parallel.forEachWithWorker(
              groups,
              () -> {
                Method method = newMethod.apply(operator.newWorker());
                return group -> {
                  int from = Parallel.boundary(count, groups, group);
                  Samples own = batch.slice(from, Parallel.boundary(count, groups, group + 1));
                  List<Samples> done = solveGroup(method, own, first + from, shape, failure);
                  System.arraycopy(done.toArray(), 0, solved, from, own.count());
                };
              });
          Collections.addAll(parts, solved);
        });
    return Samples.concat(parts).withUnit(observations.unit());
  }

  private static List<Samples> solveGroup(
      Method method, Samples group, int first, Shape shape, Failure failure) {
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
