package io.github.bayesrisk;

import java.util.Optional;
import java.util.OptionalDouble;

/** One way to diagonalise a {@link Joint}, chosen from its structure. */
interface Route {
  /** The solution by a symmetric eigenproblem, unless squaring would lose too much. */
  Optional<QuickSolution> quick();

  /** The solution by orthogonal transformations alone. */
  CarefulSolution careful();

  /** The optimum with no limit on the rank, by a shortcut if there is one. */
  default Optional<Factors> unconstrained() {
    return Optional.empty();
  }

  /** Refuses the problem if the quick solution would not fit in memory. */
  void requireRoom();

  static Route of(Joint joint) {
    OptionalDouble white = joint.whiteVariance();
    if (joint.input().isWhole() && joint.target().isWhole() && white.isPresent()) {
      return new ShrinkageRoute(joint, white.getAsDouble());
    }
    return FewSamplesRoute.suits(joint) ? new FewSamplesRoute(joint) : new WhiteningRoute(joint);
  }
}
