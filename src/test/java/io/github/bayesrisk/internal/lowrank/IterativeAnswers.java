package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Solver;
import org.ejml.data.DMatrixRMaj;

/** The iterative solver's answers to a problem of any size. */
public final class IterativeAnswers {
  private final Statement statement;
  private final IterativeOptimum solver;

  public IterativeAnswers(BayesRisk problem) {
    statement = Contents.of(problem).statement();
    solver =
        new IterativeOptimum(
            statement, Solver.of(statement.measurement(), statement.implicit()), Solver.EXACT);
  }

  public DMatrixRMaj estimate(Samples observed) {
    DMatrixRMaj centred =
        Matrices.subtractFromRows(observed.toMatrix(), statement.centreOf(statement.input()));
    return Matrices.addToRows(solver.estimate(centred), statement.centreOf(statement.target()));
  }

  public double risk() {
    return Vectors.sum(solver.errors(Probes.forRisk(statement)).total());
  }
}
