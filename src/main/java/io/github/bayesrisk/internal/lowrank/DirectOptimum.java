package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.KernelChoice;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Optional;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;

/**
 * Solves a problem whose covariance is explicit, by factorisations. It answers from the Gram
 * solution where that is accurate, and from the SVD elsewhere.
 */
final class DirectOptimum implements Optimum {
  private final Joint joint;
  private final GeneralRoute general;
  private final Route route;
  private final Lazy<Optional<GramSolution>> byGram;
  private final Lazy<SvdSolution> bySvd;
  private final Lazy<Factors> unconstrained = new Lazy<>(this::computeUnconstrained);
  private final Lazy<Influence> influence = new Lazy<>(this::chooseInfluence);

  DirectOptimum(Joint joint) {
    this.joint = joint;
    general = new GeneralRoute(joint);
    route = Route.fasterThanGeneral(joint).orElse(general);
    byGram = new Lazy<>(() -> joint.rankBound() == 0 ? Optional.empty() : route.byGram());
    bySvd = new Lazy<>(route::bySvd);
  }

  @Override
  public Factors factors(int wanted) {
    int rank = Math.min(wanted, joint.rankBound());
    if (rank == 0) {
      return Factors.none(joint.input().size(), joint.target().size());
    }
    return byGram
        .get()
        .flatMap(solution -> solution.factors(rank))
        .orElseGet(() -> bySvd.get().factors(rank))
        .normaliseSigns();
  }

  @Override
  public Factors factorsForErrors(int wanted) {
    int rank = Math.min(wanted, joint.rankBound());
    int targets = joint.target().size();
    if (route != general || 2 * rank <= targets || !general.solution().spansTargets()) {
      return factors(rank);
    }
    Supplier<Factors> factors = () -> general.solution().mapForErrors(rank);
    // Risks are wanted beside errors, and a second core is free to find them.
    return KernelChoice.usesOneCore(targets)
        ? (Factors) Parallel.<Object>map(2, task -> task == 0 ? factors.get() : risk(rank)).get(0)
        : factors.get();
  }

  /** The optimum with no limit on the rank, shared with this object. */
  Factors unconstrained() {
    return unconstrained.get();
  }

  /** The same map, but with components that may depend on each other, which saves a pivoted QR. */
  Factors unconstrainedForErrors() {
    return joint.rankBound() > 0 && unconstrainedRoute() == general
        ? general.solution().untruncated()
        : unconstrained();
  }

  /** A matrix is factored for estimates anyway, and that is quicker than all its eigenvectors. */
  private Route unconstrainedRoute() {
    return joint.signal().isDense() && !joint.isDetermined() ? general : route;
  }

  private Factors computeUnconstrained() {
    return joint.rankBound() == 0
        ? factors(0)
        : unconstrainedRoute()
            .unconstrained()
            .map(Factors::normaliseSigns)
            .orElseGet(() -> factors(joint.rankBound()));
  }

  /** Whether two solves with Ly are quicker than forming the map, for this many inputs in all. */
  boolean solvesQuicker(int count) {
    return count <= 2L * joint.input().size()
        && joint.rankBound() > 0
        && (joint.signal().isDense() || route == general);
  }

  @Override
  public DMatrixRMaj estimate(DMatrixRMaj inputs) {
    return (solvesQuicker(inputs.numRows)
            ? general.estimate(inputs)
            : Optional.<DMatrixRMaj>empty())
        .orElseGet(() -> unconstrained().apply(inputs));
  }

  @Override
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

  @Override
  public double[] gains(int rank) {
    return Vectors.of(rank, i -> risk(i) - risk(i + 1));
  }

  /** Ly. */
  PivotedFactor inputFactor() {
    return general.inputFactor();
  }

  @Override
  public Influence influence() {
    return influence.get();
  }

  /**
   * With so few samples that the map may interpolate them, only the sample space has the answer.
   */
  private Influence chooseInfluence() {
    boolean few =
        !joint.signal().isDense()
            && (joint.signal().rankBound(true) <= joint.input().size() || joint.mayInterpolate())
            && (joint.noise().isDiagonal() || joint.hasQuickWhitening())
            && joint.hasCoefficients();
    return few ? RootUpdate.ofRootAlone(joint) : general;
  }
}
