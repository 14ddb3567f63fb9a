package io.github.bayesrisk;

import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import java.util.Optional;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/** Answers from the quick solution where that is accurate, and from the careful one elsewhere. */
final class Solver {
  private final Joint joint;
  private final Route route;
  private final Lazy<Optional<QuickSolution>> quick;
  private final Lazy<CarefulSolution> careful;

  Solver(Joint joint) {
    this.joint = joint;
    route = Route.of(joint);
    route.requireRoom();
    quick = new Lazy<>(() -> joint.rankBound() == 0 ? Optional.empty() : route.quick());
    careful = new Lazy<>(route::careful);
  }

  Factors factors(int wanted) {
    int rank = Math.min(wanted, joint.rankBound());
    if (rank == 0) {
      return new Factors(
          new DMatrixRMaj(0, joint.input().size()), new DMatrixRMaj(0, joint.target().size()));
    }
    requireRoomForMap(rank);
    return quick
        .get()
        .flatMap(solution -> solution.factors(rank))
        .orElseGet(() -> careful.get().factors(rank));
  }

  Factors unconstrained() {
    requireRoomForMap(joint.rankBound());
    return joint.rankBound() == 0
        ? factors(0)
        : route.unconstrained().orElseGet(() -> factors(joint.rankBound()));
  }

  /** The unconstrained optimum applied to rows, where that is quicker than forming it. */
  Optional<DMatrixRMaj> estimate(Supplier<DMatrixRMaj> rows, int count) {
    double inputs = joint.input().size();
    boolean quicker =
        count <= 2 * inputs
            && joint.rankBound() > 0
            && !FewSamplesRoute.suits(joint)
            && Memory.hasRoomFor(6.0 * Double.BYTES * inputs * (inputs + joint.target().size()));
    return quicker ? new WhiteningRoute(joint).estimate(rows.get()) : Optional.empty();
  }

  private void requireRoomForMap(int rank) {
    Memory.require(
        2.0 * Double.BYTES * rank * ((double) joint.input().size() + joint.target().size()),
        () -> "a map of rank " + rank,
        "ask for a lower rank");
  }

  double risk(int rank) {
    QuickSolution solution = quick.get().orElse(null);
    if (solution == null) {
      return careful.get().risks().at(rank);
    }
    double risk = solution.risk(rank);
    // The cap keeps rounding from making the risk rise at the rank where the solutions change over.
    return risk > solution.smallestTrusted()
        ? risk
        : Math.min(solution.smallestTrusted(), careful.get().risks().at(rank));
  }
}
