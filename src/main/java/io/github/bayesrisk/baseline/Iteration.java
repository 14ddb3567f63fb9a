package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;

/**
 * One sample's way through an iterative solver. Each step applies F to {@link #signal} and then Fᵀ
 * to {@link #residual}. The driver does both, so that a dense F can serve many samples in one
 * product.
 */
abstract class Iteration {
  @FunctionalInterface
  interface Factory {
    /** The iteration for an observation, which it may keep and overwrite. */
    Iteration start(double[] observation, ForwardOperator.Worker operator);
  }

  final double[] signal;
  final double[] image;
  final double[] residual;
  final double[] gradient;

  Iteration(int inputs, int outputs) {
    signal = new double[inputs];
    gradient = new double[inputs];
    image = new double[outputs];
    residual = new double[outputs];
  }

  /** Called once {@link #image} is F·signal. */
  abstract void afterForward();

  /**
   * Called once {@link #gradient} is Fᵀ·residual. Returns the relative error that is left, or a
   * bound on it.
   */
  abstract double afterAdjoint();

  abstract double[] solution();

  /** Runs each sample to convergence, in parallel. */
  static Samples solve(
      String solver,
      ForwardOperator operator,
      Samples observations,
      Stopping stopping,
      Factory factory) {
    operator.outputShape().requireFits("the observations", observations);
    Shape shape = operator.inputShape();
    double working =
        12.0
            * Math.min(observations.count(), Parallel.workers())
            * (shape.size() + (double) observations.shape().size());
    Memory.require(
        Double.BYTES * ((double) observations.count() * shape.size() + working),
        () -> solver + " of " + observations.count() + " samples",
        "work through them in parts, with Samples.slice or forEachBatch");
    Thread caller = Thread.currentThread();
    int preferred = operator.newWorker().groupSize();
    List<Samples> parts =
        new ArrayList<>(List.of(Samples.wrap(new DMatrixRMaj(0, shape.size()), shape)));
    observations.forEachBatch(
        (first, batch) -> {
          Samples[] solved = new Samples[batch.count()];
          int groups =
              Math.max(
                  Parallel.parts(batch.count(), preferred),
                  Math.min(batch.count(), Parallel.workers()));
          Parallel.forEachWithWorker(
              groups,
              () -> {
                ForwardOperator.Worker worker = operator.newWorker();
                return group -> {
                  Map<Integer, Iteration> active = new TreeMap<>();
                  for (int i = Parallel.boundary(batch.count(), groups, group);
                      i < Parallel.boundary(batch.count(), groups, group + 1);
                      i++) {
                    active.put(first + i, factory.start(batch.get(i), worker));
                  }
                  converge(solver, active, worker, stopping, caller)
                      .forEach(
                          (index, solution) ->
                              solved[index - first] =
                                  Samples.wrap(Matrices.rowView(solution), shape));
                };
              });
          Collections.addAll(parts, solved);
        });
    return Samples.concat(parts);
  }

  /**
   * Steps a group in lockstep until it is empty, and returns each sample's solution under its
   * number.
   */
  private static Map<Integer, double[]> converge(
      String solver,
      Map<Integer, Iteration> active,
      ForwardOperator.Worker worker,
      Stopping stopping,
      Thread caller) {
    Map<Integer, double[]> solutions = new TreeMap<>();
    for (int step = 1; !active.isEmpty(); step++) {
      Parallel.stopIfInterrupted(caller);
      advance(active.values(), worker);
      for (var entries = active.entrySet().iterator(); entries.hasNext(); ) {
        Map.Entry<Integer, Iteration> entry = entries.next();
        double error = entry.getValue().afterAdjoint();
        if (error <= stopping.tolerance()) {
          solutions.put(entry.getKey(), entry.getValue().solution());
          entries.remove();
        } else if (step == stopping.maxIterations() || Double.isNaN(error)) {
          throw new NotConvergedException(
              String.format(
                  Locale.ROOT,
                  "%s did not converge on sample %d: after %d iterations its error measure is %.2g,"
                      + " but the tolerance is %.2g. Use withMaxIterations or withTolerance, or"
                      + " regularise more; and check an operator of your own with AdjointTest",
                  solver,
                  entry.getKey(),
                  step,
                  error,
                  stopping.tolerance()));
        }
      }
    }
    return solutions;
  }

  private static void advance(Collection<Iteration> group, ForwardOperator.Worker worker) {
    worker.applyAll(arrays(group, each -> each.signal), arrays(group, each -> each.image));
    group.forEach(Iteration::afterForward);
    worker.adjointAll(arrays(group, each -> each.residual), arrays(group, each -> each.gradient));
  }

  private static List<double[]> arrays(
      Collection<Iteration> group, Function<Iteration, double[]> array) {
    List<double[]> arrays = new ArrayList<>(group.size());
    group.forEach(each -> arrays.add(array.apply(each)));
    return arrays;
  }
}
