package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Eigenpairs;
import io.github.bayesrisk.internal.support.Memory;
import java.util.function.Function;

/** The solution from an SVD, which answers for every rank. */
record SvdSolution(Eigenpairs components, Function<Eigenpairs, Factors> lift, RiskCurve risks) {
  Factors factors(int rank) {
    return lift.apply(components.first(rank));
  }

  /** Refuses a bySvd solution whose largest matrices, of this size, would not fit. */
  static void requireRoom(long rows, long columns, int copies) {
    Memory.requireMatrix(
        rows,
        columns,
        copies,
        "use Moments.sketch: this question is too near rounding error for the byGram route");
  }
}
