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

  /** Refuses the problem if the byGram solution would not fit in memory. */
  void requireRoom();

  static Route of(Joint joint) {
    OptionalDouble white = joint.whiteVariance();
    if (joint.input().isWhole() && joint.target().isWhole() && white.isPresent()) {
      return new ShrinkageRoute(joint, white.getAsDouble());
    }
    return SampleSpaceRoute.suits(joint) ? new SampleSpaceRoute(joint) : new GeneralRoute(joint);
  }
}
