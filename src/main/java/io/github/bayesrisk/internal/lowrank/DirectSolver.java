package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import java.util.Optional;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/** Answers from the byGram solution where that is accurate, and from the bySvd one elsewhere. */
public final class DirectSolver {
  private final Joint joint;
  private final Route route;
  private final Lazy<Optional<GramSolution>> byGram;
  private final Lazy<SvdSolution> bySvd;

  public DirectSolver(Joint joint) {
    this.joint = joint;
    route = Route.of(joint);
    route.requireRoom();
    byGram = new Lazy<>(() -> joint.rankBound() == 0 ? Optional.empty() : route.byGram());
    bySvd = new Lazy<>(route::bySvd);
  }

  public Factors factors(int wanted) {
    int rank = Math.min(wanted, joint.rankBound());
    if (rank == 0) {
      return new Factors(
          new DMatrixRMaj(0, joint.input().size()), new DMatrixRMaj(0, joint.target().size()));
    }
    requireRoomForMap(rank);
    return byGram
        .get()
        .flatMap(solution -> solution.factors(rank))
        .orElseGet(() -> bySvd.get().factors(rank));
  }

  public Factors unconstrained() {
    requireRoomForMap(joint.rankBound());
    return joint.rankBound() == 0
        ? factors(0)
        : route.unconstrained().orElseGet(() -> factors(joint.rankBound()));
  }

  /** The unconstrained optimum applied to rows, where that is quicker than forming it. */
  public Optional<DMatrixRMaj> estimate(Supplier<DMatrixRMaj> rows, int count) {
    double inputs = joint.input().size();
    boolean quicker =
        count <= 2 * inputs
            && joint.rankBound() > 0
            && !SampleSpaceRoute.suits(joint)
            && Memory.hasRoomFor(6.0 * Double.BYTES * inputs * (inputs + joint.target().size()));
    return quicker ? new GeneralRoute(joint).estimate(rows.get()) : Optional.empty();
  }

  private void requireRoomForMap(int rank) {
    Memory.require(
        2.0 * Double.BYTES * rank * ((double) joint.input().size() + joint.target().size()),
        () -> "a map of rank " + rank,
        "ask for a lower rank");
  }

  public double risk(int rank) {
    GramSolution solution = byGram.get().orElse(null);
    if (solution == null) {
      return bySvd.get().risks().at(rank);
    }
    double risk = solution.risk(rank);
    // The cap keeps rounding from making the risk rise at the rank where the solutions change over.
    return risk > solution.smallestTrusted()
        ? risk
        : Math.min(solution.smallestTrusted(), bySvd.get().risks().at(rank));
  }
}
