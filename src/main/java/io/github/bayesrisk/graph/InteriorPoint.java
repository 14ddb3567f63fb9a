package io.github.bayesrisk.graph;

import io.github.bayesrisk.baseline.NotConvergedException;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Mehrotra's predictor-corrector method. Each penalised term is z = above − below, with a
 * multiplier u from −1 to 1, and the products above·(1 − u) and below·(1 + u) are driven to zero
 * together. All but β is eliminated from a step, which leaves one {@link NewtonSystem} of order p.
 */
final class InteriorPoint {
  private static final int MAX_ITERATIONS = 200;

  /** The usual share of the way to the boundary that a step may go. */
  private static final double STEP_SHARE = 0.99;

  /**
   * Steps are damped, which changes no minimum: by a ridge of this share of a feature's squared
   * norm, and by letting no edge be stiffer than the inverse share.
   */
  private static final double DAMPING = 1e-10;

  private static final int PATIENCE = 10;
  private static final double LEAST_RIDGE = 1e-13;

  /** The share of the allowed gap below which smaller products would only spoil the system. */
  private static final double LEAST_PRODUCTS = 1e-6;

  /** A step that shrinks less than this says nothing about which terms vanish. */
  private static final double TELLING = 0.9;

  /**
   * A term is on its way to zero if it shrinks by at least this power of the products' shrinking.
   */
  private static final double VANISHING = 0.3;

  private final Objective objective;
  private final Design design;
  private final NewtonSystem system;

  /**
   * The terms with an absolute value in the objective are those from {@code first} to {@code end}.
   */
  private final int first;

  private final int end;
  private final double[] beta;
  private final double[] above;
  private final double[] below;

  /** u, 1 − u and 1 + u, kept apart because any of them can be tiny. */
  private final double[] multipliers;

  private final double[] roomAbove;

  private final double[] roomBelow;
  private final double[] stiffness;
  private final double[] changeAbove;
  private final double[] changeBelow;
  private final double[] changeOfU;
  private final boolean[] vanishing;
  private double ridge = DAMPING;
  private double[] terms = new double[0];
  private double[] gradient = new double[0];

  InteriorPoint(Objective objective) {
    this.objective = objective;
    design = objective.design;
    system = NewtonSystem.of(design, objective.graph);
    int count = objective.absolute.length;
    int edges = objective.graph.edgeCount();
    first = objective.absolute[0] > 0 ? 0 : edges;
    end = objective.absolute[count - 1] > 0 ? count : edges;
    beta = new double[design.size()];
    double start = 10 * design.nullLoss() / Math.max(1, end - first);
    above = Vectors.of(count, r -> start);
    below = above.clone();
    roomAbove = Vectors.of(count, r -> 1);
    roomBelow = roomAbove.clone();
    multipliers = new double[count];
    stiffness = new double[count];
    changeAbove = new double[count];
    changeBelow = new double[count];
    changeOfU = new double[count];
    vanishing = new boolean[count];
  }

  Objective.Solution solve() {
    double lowerBound = 0;
    double best = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration <= MAX_ITERATIONS; iteration++) {
      lowerBound = Math.max(lowerBound, measure());
      double[] exact = Clusters.snap(objective, beta, vanishing);
      var solution = new Objective.Solution(exact, objective.value(exact), lowerBound, iteration);
      // Until the products are small too, it is too early to tell which terms vanish.
      double allowance = objective.allowance(solution);
      double products = products(0);
      boolean settled = products <= allowance;
      if (objective.accepts(solution) && (iteration == 0 || settled)) {
        return solution;
      }
      best = Math.min(best, solution.convergence.gap() / solution.convergence.objective());
      // If only the gradient is left after so long, the ridge is in its way.
      ridge = settled && iteration > PATIENCE ? Math.max(LEAST_RIDGE, ridge / 4) : ridge;
      step(products, LEAST_PRODUCTS * allowance);
    }
    throw new NotConvergedException(
        String.format(
            Locale.ROOT,
            "graph total variation reached a relative gap of %.1e in %d iterations: standardise the"
                + " features, or raise the tolerance",
            best,
            MAX_ITERATIONS));
  }

  /** Sets the terms and the Lagrangian's gradient, and returns a lower bound on the minimum. */
  private double measure() {
    terms = objective.terms(beta);
    double[] residual = design.residual(beta);
    double bound = Vectors.dot(residual, residual);
    double[] forces = new double[terms.length];
    for (int r = 0; r < terms.length; r++) {
      double pull = objective.absolute[r] * multipliers[r];
      forces[r] = pull + 2 * objective.squared[r] * terms[r];
      bound += (pull + objective.squared[r] * terms[r]) * terms[r];
    }
    gradient = objective.gather(forces);
    Vectors.addScaled(gradient, -2, design.pulls(residual));
    // What is left of the gradient could lower the Lagrangian, over a distance like β's own.
    double steepest = 0;
    for (int j = 0; j < beta.length; j++) {
      bound -= 2 * Math.abs(gradient[j] * beta[j]);
      steepest = Math.max(steepest, Math.abs(gradient[j]) / Math.sqrt(squaredNorm(j)));
    }
    return bound - steepest * Math.sqrt(design.nullLoss());
  }

  private double squaredNorm(int feature) {
    return design.squaredNorms[feature] > 0
        ? design.squaredNorms[feature]
        : design.typicalSquaredNorm;
  }

  /** Takes the sum of the products now, and the least to aim for. */
  private void step(double before, double leastProducts) {
    UnaryOperator<double[]> solver = system.factor(weigh());

    direction(solver, 0, 0);
    double centring = first == end ? 0 : Math.pow(products(Math.min(1, longestStep())) / before, 3);
    double[] change =
        direction(
            solver,
            Math.max(centring * before, Math.min(before, leastProducts))
                / Math.max(1, 2 * (end - first)),
            1);
    double length = Math.min(1, STEP_SHARE * longestStep());
    double shrinking = Math.pow(products(length) / before, VANISHING);
    Vectors.addScaled(beta, length, change);
    for (int r = first; r < end; r++) {
      double size = above[r] + below[r];
      above[r] += length * changeAbove[r];
      below[r] += length * changeBelow[r];
      multipliers[r] += length * changeOfU[r];
      roomAbove[r] -= length * changeOfU[r];
      roomBelow[r] += length * changeOfU[r];
      vanishing[r] = shrinking < TELLING ? above[r] + below[r] < shrinking * size : vanishing[r];
    }
  }

  /** The weight of each term's square in the step's matrix. */
  private double[] weigh() {
    int edges = objective.graph.edgeCount();
    double[] weights = new double[terms.length];
    for (int r = 0; r < terms.length; r++) {
      double square = objective.absolute[r] * objective.absolute[r];
      double slack = r < edges ? DAMPING * square / design.typicalSquaredNorm : 0;
      stiffness[r] =
          r < first || r >= end
              ? 0
              : 1 / (above[r] / roomAbove[r] + below[r] / roomBelow[r] + slack);
      weights[r] =
          square * stiffness[r]
              + (r < edges ? 2 * objective.squared[r] : ridge * squaredNorm(r - edges));
    }
    return weights;
  }

  /**
   * Newton's step toward products of {@code goal}, allowing for this share of the last direction's
   * second-order error. Returns the change of β, and leaves the others in their fields.
   */
  private double[] direction(UnaryOperator<double[]> solver, double goal, double correction) {
    double[] forces = new double[terms.length];
    for (int r = first; r < end; r++) {
      double weight = objective.absolute[r];
      changeAbove[r] =
          (goal + correction * changeAbove[r] * changeOfU[r]) / roomAbove[r] - above[r];
      changeBelow[r] =
          (goal - correction * changeBelow[r] * changeOfU[r]) / roomBelow[r] - below[r];
      changeOfU[r] =
          stiffness[r]
              * (weight * terms[r] - above[r] + below[r] - changeAbove[r] + changeBelow[r]);
      forces[r] = -weight * changeOfU[r];
    }
    double[] pull = objective.gather(forces);
    Vectors.addScaled(pull, -1, gradient);
    double[] change = solver.apply(pull);
    double[] changeOfTerms = objective.terms(change);
    for (int r = first; r < end; r++) {
      changeOfU[r] += stiffness[r] * objective.absolute[r] * changeOfTerms[r];
      changeAbove[r] += above[r] * changeOfU[r] / roomAbove[r];
      changeBelow[r] -= below[r] * changeOfU[r] / roomBelow[r];
    }
    return change;
  }

  /** The step at which something that must stay positive reaches zero. */
  private double longestStep() {
    double fastest = 0;
    for (int r = first; r < end; r++) {
      double room = changeOfU[r] > 0 ? changeOfU[r] / roomAbove[r] : -changeOfU[r] / roomBelow[r];
      fastest =
          Math.max(
              fastest,
              Math.max(room, -Math.min(changeAbove[r] / above[r], changeBelow[r] / below[r])));
    }
    return 1 / fastest;
  }

  /** The sum of the products after a step of this length. */
  private double products(double length) {
    double sum = 0;
    for (int r = first; r < end; r++) {
      sum +=
          (above[r] + length * changeAbove[r]) * (roomAbove[r] - length * changeOfU[r])
              + (below[r] + length * changeBelow[r]) * (roomBelow[r] + length * changeOfU[r]);
    }
    return sum;
  }
}
