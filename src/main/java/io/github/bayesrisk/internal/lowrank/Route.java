package io.github.bayesrisk.internal.lowrank;

import java.util.Optional;
import java.util.OptionalDouble;

/** One way to diagonalise a {@link Joint}, chosen from its structure. */
interface Route {
  /** The solution by a symmetric eigenproblem, unless squaring would lose too much. */
  Optional<GramSolution> byGram();

  /** The solution by orthogonal transformations alone. */
  SvdSolution bySvd();

  /** The optimum with no limit on the rank, by a shortcut if there is one. */
  default Optional<Factors> unconstrained() {
    return Optional.empty();
  }

  /** A route that uses the problem's structure, if it has any. */
  static Optional<Route> fasterThanGeneral(Joint joint) {
    OptionalDouble white = joint.whiteVariance();
    if (joint.input().isWhole() && joint.target().isWhole() && white.isPresent()) {
      return Optional.of(new ShrinkageRoute(joint, white.getAsDouble()));
    }
    return SampleSpaceRoute.suits(joint)
        ? Optional.of(new SampleSpaceRoute(joint))
        : Optional.empty();
  }
}
