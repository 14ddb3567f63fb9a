package io.github.bayesrisk.baseline;

import io.github.bayesrisk.baseline.GridGradient.Scratch;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.solve.Stopping;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The primal-dual iteration for total variation, over-relaxed (Chambolle and Pock, "A first-order
 * primal-dual algorithm for convex problems with applications to imaging", 2011). Its dual
 * variables are u, which tends to Fx − y, the {@link DualField} p and, with bounds, the {@link
 * BoundForce} q.
 *
 * <p>x moves against the imbalance Fᵀu + ∇ᵀp + q: by a plain step, or by one that the cosine
 * transform solves exactly in ∇ᵀ∇, as in ADMM. The second saves a third of the iterations, and most
 * of them where x has wide flat regions.
 */
final class PrimalDual {
  /** Any value below 2 converges. This one was the fastest. */
  private static final double RELAXATION = 1.8;

  /** From this {@link StepSizes#stiffness} on, a cosine transform pays for itself with any F. */
  private static final double STIFF = 60;

  /**
   * A movement that dies away leaves x about twice its recent distance to go. This has a margin.
   */
  private static final double DISTANCES_TO_GO = 4;

  /** One that does not die away is a drift along a shallow valley, which may be long. */
  private static final double DISTANCES_IN_A_DRIFT = 40;

  private static final int FIRST_CHECK = 10;

  private final VariationProblem problem;
  private final ForwardOperator.Worker operator;
  private final GridGradient grid;
  private final double[] observation;

  /** x extrapolated, and at the end the answer. */
  private final double[] signal;

  /** F·signal. */
  private final double[] image;

  private final double[] u;

  /** Fᵀu. */
  private final double[] back;

  private final double[][] x;
  private final DualField field;
  private final Optional<BoundForce> force;
  private final StepSizes steps;
  private boolean byCosines;
  private boolean triedConstant;
  private int iterations;
  private int nextCheck;

  /** The imbalance times the iterations, at the last check. It falls unless x is drifting. */
  private double lastPace;

  private Outcome outcome = new Outcome(false, 0, Double.POSITIVE_INFINITY);

  /** Starts from Fᵀy / ‖F‖², given an estimate that holds Fᵀy. */
  private PrimalDual(
      VariationProblem problem,
      ForwardOperator.Worker operator,
      GridGradient grid,
      double[] observation,
      double[] estimate) {
    this.problem = problem;
    this.operator = operator;
    this.grid = grid;
    this.observation = observation;
    signal = estimate;
    image = new double[observation.length];
    u = new double[observation.length];
    back = new double[signal.length];
    Vectors.scale(signal, 1 / problem.squaredNorm());
    x = grid.inBlocks(signal);
    field = new DualField(grid, problem.lambda());
    force =
        problem.bounds().constrain()
            ? Optional.of(new BoundForce(grid, problem.bounds()))
            : Optional.empty();
    steps = new StepSizes(problem, grid, x, Vectors.norm(signal) / Math.sqrt(signal.length));
    byCosines = !isCheaperThanTransform(problem.operator());
    nextCheck = Math.min(FIRST_CHECK, problem.stopping().maxIterations());
  }

  private static boolean isCheaperThanTransform(ForwardOperator operator) {
    return operator.isIdentity()
        || operator.asDiagonal().isPresent()
        || operator.axes().isPresent();
  }

  /** Steps a group in lockstep, so that a dense F can serve it with one product. */
  static List<Outcome> solve(
      VariationProblem problem,
      ForwardOperator.Worker operator,
      List<double[]> observations,
      List<double[]> estimates) {
    var grid = new GridGradient(problem.operator().inputShape());
    operator.adjointAll(observations, estimates);
    List<PrimalDual> all = new ArrayList<>();
    for (int i = 0; i < observations.size(); i++) {
      all.add(new PrimalDual(problem, operator, grid, observations.get(i), estimates.get(i)));
    }
    List<PrimalDual> active = new ArrayList<>(all);
    active.removeIf(PrimalDual::isSolvedAtOnce);
    while (!active.isEmpty()) {
      List<double[]> signals = active.stream().map(each -> each.signal).toList();
      List<double[]> images = active.stream().map(each -> each.image).toList();
      List<double[]> duals = active.stream().map(each -> each.u).toList();
      List<double[]> backs = active.stream().map(each -> each.back).toList();
      do {
        Parallel.stopIfInterrupted();
        operator.applyAll(signals, images);
        active.forEach(PrimalDual::stepDuals);
        operator.adjointAll(duals, backs);
      } while (!active.removeIf(PrimalDual::finishStep));
    }
    return all.stream().map(each -> each.outcome).toList();
  }

  private boolean isSolvedAtOnce() {
    if (steps.stiffness() < STIFF) {
      return false;
    }
    boolean constant = isConstant();
    if (!constant) {
      grid.forEachBlock((block, space) -> grid.write(x[block], block, signal));
    }
    return constant;
  }

  /** Tries a constant image, which overwrites the signal, its image and Fᵀu. */
  private boolean isConstant() {
    triedConstant = true;
    byCosines = true;
    if (new ConstantImage(problem, operator, observation, image, back).solves(grid, signal)) {
      outcome = Outcome.EXACT;
    }
    return outcome.converged();
  }

  /** A step that is checked is not relaxed, so that it leaves p within its limit. */
  private double relaxation() {
    return iterations + 1 == nextCheck ? 1 : RELAXATION;
  }

  private void stepDuals() {
    double relaxation = relaxation();
    double pull = relaxation * steps.data / (1 + steps.data);
    Ranges.forEach(
        u.length,
        1,
        (thread, from, to) -> {
          for (int i = from; i < to; i++) {
            u[i] += pull * (image[i] - observation[i] - u[i]);
          }
        });
    grid.forEachBlock(
        (block, space) -> field.ascend(signal, steps.gradient, relaxation, block, space));
    force.ifPresent(
        each ->
            grid.forEachBlock(
                (block, space) -> each.ascend(signal, steps.bound, relaxation, block, space)));
  }

  /** Returns whether the iteration is over. */
  private boolean finishStep() {
    if (++iterations == nextCheck && check()) {
      return true;
    }
    if (steps.isDue(iterations)) {
      review();
      if (!triedConstant && steps.stiffness() >= STIFF) {
        if (isConstant()) {
          return true;
        }
        operator.adjoint(u, back);
      }
    }
    stepSignal();
    return false;
  }

  /** The signal and its image have been used by now, so the review may overwrite them. */
  private void review() {
    double squaredChange = steps.changeOfSignal(x, signal);
    operator.apply(signal, image);
    steps.adapt(
        u,
        field.p,
        image,
        byCosines ? grid.squaredSlope(signal) : grid.squaredNorm() * squaredChange);
    force.ifPresent(each -> steps.adaptToBounds(each.q));
  }

  /** Puts a block of Fᵀu + ∇ᵀp + q in {@code own}. It is zero at the minimum. */
  private void imbalance(int block, Scratch space) {
    grid.read(back, block, space.own);
    grid.addAdjoint(field.p, block, space);
    force.ifPresent(each -> each.addTo(block, space));
  }

  private void stepSignal() {
    if (!byCosines) {
      grid.forEachBlock(
          (block, space) -> {
            imbalance(block, space);
            descend(block, space.own, steps.primal());
          });
      return;
    }
    grid.forEachBlock(
        (block, space) -> {
          imbalance(block, space);
          grid.write(space.own, block, back);
        });
    problem.laplacian().solve(back, steps.data * steps.squaredNorm + steps.bound, steps.gradient);
    grid.forEachBlock(
        (block, space) -> {
          grid.read(back, block, space.own);
          descend(block, space.own, 1);
        });
  }

  private void descend(int block, double[] direction, double step) {
    double[] own = x[block];
    double relaxed = relaxation() * step;
    double doubled = 2 * step;
    for (int i = 0; i < own.length; i++) {
      double before = own[i];
      double slope = direction[i];
      own[i] = before - relaxed * slope;
      direction[i] = before - doubled * slope;
    }
    grid.write(direction, block, signal);
  }

  /** Returns whether the iteration is over. */
  private boolean check() {
    Stopping stopping = problem.stopping();
    if (force.isPresent()) {
      // The iteration meets the bounds only in the limit, but an answer must meet them exactly.
      problem.bounds().clamp(signal);
      operator.apply(signal, image);
    }
    double gap = relativeGap();
    outcome = new Outcome(gap <= stopping.tolerance(), iterations, gap);
    // The gap falls no faster than the sixth power of the iterations, so no check is due before.
    double growth = Math.max(1.05, Math.min(1.5, Math.pow(gap / stopping.tolerance(), 1 / 6.0)));
    nextCheck =
        (int) Math.min(stopping.maxIterations(), Math.max(iterations + 2.0, growth * iterations));
    return outcome.converged() || iterations == stopping.maxIterations() || Double.isNaN(gap);
  }

  /**
   * The duality gap over a ball around the signal, as a share of the minimum. No x in the ball has
   * an objective that is lower by more (Applegate, Hinder, Lu and Lubin, "Faster first-order
   * primal-dual methods for linear programming using restarts and sharpness", 2023).
   */
  private double relativeGap() {
    double misfit = 0;
    double lag = 0;
    for (int i = 0; i < u.length; i++) {
      double difference = image[i] - observation[i];
      misfit += difference * difference;
      lag += (difference - u[i]) * (difference - u[i]);
    }
    double imbalance =
        Math.sqrt(
            grid.sum(
                (block, space) -> {
                  imbalance(block, space);
                  return Vectors.dot(space.own, 0, space.own, 0, grid.count(block));
                }));
    DualField.Variation variation = field.variation(signal);
    double size = Vectors.norm(signal);
    double slack = force.map(each -> each.gap(signal)).orElse(0.0);
    double gap = lag / 2 + variation.gap() + slack + imbalance * radius(imbalance, size);
    double least = Math.max(0, misfit / 2 + variation.value() - gap);
    return gap <= 0 ? 0 : gap / (least + rounding(size) / problem.stopping().tolerance());
  }

  /**
   * The distance that x may still have to go. While the steps are too short, its movement says
   * little, so the radius is at least a step of the natural length: 1 / ‖F‖² for the misfit, and a
   * typical value over λ for the variation. That also makes the gap a proof if F is the identity.
   */
  private double radius(double imbalance, double size) {
    double natural = 1 / steps.squaredNorm + size / Math.sqrt(signal.length) / problem.lambda();
    boolean drifting = iterations * imbalance > lastPace;
    lastPace = iterations * imbalance;
    double distances = drifting ? DISTANCES_IN_A_DRIFT : DISTANCES_TO_GO;
    return Math.max(distances * steps.recentDistance(x), natural * imbalance);
  }

  /** A minimum of zero can be reached only to this: 12 digits of the misfit, and 14 of ∇x. */
  private double rounding(double size) {
    return 1e-24 * Vectors.dot(observation, observation)
        + 1e-14 * problem.lambda() * Math.sqrt(signal.length) * size;
  }
}
