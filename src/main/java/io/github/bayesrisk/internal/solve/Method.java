package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/** One way to solve some {@link Equations}: an {@link Iteration}, or one from a factorisation. */
interface Method {
  /** The estimate for each observation, in parallel. */
  Samples solve(Samples observations, Stopping stopping, InGroups.Failure failure);

  /**
   * The same for rows, which it leaves as they are. The duals are u, which a ridge need not give.
   */
  Solver.Solution solve(
      DMatrixRMaj observations,
      boolean withDuals,
      Stopping stopping,
      Function<Outcome, RuntimeException> failure);

  /** A ridge whose exact answer a function of the observations gives. It has no duals. */
  record Exact(Shape observed, UnaryOperator<Samples> function) implements Method {
    @Override
    public Samples solve(Samples observations, Stopping stopping, InGroups.Failure failure) {
      return function.apply(observations);
    }

    @Override
    public Solver.Solution solve(
        DMatrixRMaj observations,
        boolean withDuals,
        Stopping stopping,
        Function<Outcome, RuntimeException> failure) {
      return new Solver.Solution(
          function.apply(Samples.wrap(observations, observed)).toMatrix(), new DMatrixRMaj(0, 0));
    }
  }
}
