package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import java.util.function.Function;

/** The solution from an SVD, which answers for every rank. */
record SvdSolution(Eigenpairs components, Function<Eigenpairs, Factors> lift, RiskCurve risks) {
  Factors factors(int rank) {
    return lift.apply(components.first(rank));
  }
}
