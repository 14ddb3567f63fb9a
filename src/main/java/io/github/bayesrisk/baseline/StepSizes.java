package io.github.bayesrisk.baseline;

import io.github.bayesrisk.internal.linalg.Vectors;

/**
 * The steps of {@link PrimalDual}. The best step for a dual variable is about the distance that it
 * has to go over that of x. This varies by orders of magnitude between problems, so it is estimated
 * again, ever less often, from how far they have moved since the last review.
 *
 * <p>The constants gave the fewest iterations on a dozen problems, from denoising to MRI. Halving
 * or doubling any one of them cost about a tenth more.
 */
final class StepSizes {
  private static final int FIRST_REVIEW = 5;
  private static final double REVIEW_GROWTH = 1.3;
  private static final double FIRST_DATA_STEP = 0.5;

  /** The first guess at how far ∇x has to go, as a share of a typical value of x. */
  private static final double FIRST_GRADIENT_DISTANCE = 0.15;

  /** Each step's multiple of its ratio of distances. */
  private static final double DATA_BIAS = 0.7;

  private static final double GRADIENT_BIAS = 1.5;

  /** As a share of ‖F‖². */
  private static final double FIRST_BOUND_STEP = 0.2;

  /** The step for u. */
  double data = FIRST_DATA_STEP;

  /** The step for p. */
  double gradient;

  /** The step for q, or 0 without bounds. */
  double bound;

  /** The estimate of ‖F‖². */
  double squaredNorm;

  private final GridGradient grid;
  private final double[][] thenX;
  private final double[] thenU;
  private final double[][][] thenP;
  private final double[][] thenQ;
  private double lastDistance;
  private long nextReview = FIRST_REVIEW;

  /** For an iteration that starts at x, whose typical value is given, with duals of zero. */
  StepSizes(VariationProblem problem, GridGradient grid, double[][] x, double typical) {
    this.grid = grid;
    squaredNorm = problem.squaredNorm();
    gradient = problem.lambda() / (FIRST_GRADIENT_DISTANCE * typical);
    thenX = new double[x.length][];
    grid.forEachBlock((block, space) -> thenX[block] = x[block].clone());
    thenU = new double[problem.operator().outputShape().size()];
    thenP = grid.newField();
    boolean bounded = problem.bounds().constrain();
    thenQ = bounded ? grid.newBlocks() : new double[0][];
    bound = bounded ? FIRST_BOUND_STEP * squaredNorm : 0;
  }

  /** What ∇ takes of the primal step, over what F takes. It is large if x has wide flat regions. */
  double stiffness() {
    return gradient * grid.squaredNorm() / (data * squaredNorm);
  }

  /** The longest step for x that is stable with these. */
  double primal() {
    return 1 / (data * squaredNorm + bound + gradient * grid.squaredNorm());
  }

  /** How far x has moved since the review before last. */
  double recentDistance(double[][] x) {
    return lastDistance
        + Math.sqrt(
            grid.sum((block, space) -> Vectors.squaredDistance(x[block], thenX[block], space.own)));
  }

  boolean isDue(int iterations) {
    return iterations == nextReview;
  }

  /** Starts a review: writes how x has changed, and returns the squared length of that. */
  double changeOfSignal(double[][] x, double[] change) {
    nextReview = FIRST_REVIEW + (long) (REVIEW_GROWTH * nextReview);
    double squared =
        grid.sum(
            (block, space) -> {
              double sum = catchUp(thenX[block], x[block], space.own);
              grid.write(space.own, block, change);
              return sum;
            });
    lastDistance = Math.sqrt(squared);
    return squared;
  }

  /**
   * Ends a review.
   *
   * @param imageOfChange F times the change of x, which is overwritten
   * @param squaredSlope the square of the change of ∇x, or the bound on it that the steps assume
   */
  void adapt(double[] u, double[][][] p, double[] imageOfChange, double squaredSlope) {
    double squaredChange = lastDistance * lastDistance;
    if (squaredChange > 0) {
      // If ‖F‖ was underestimated, x starts to swing along the direction that shows it.
      squaredNorm =
          Math.max(squaredNorm, Vectors.dot(imageOfChange, imageOfChange) / squaredChange);
    }
    double ofU = catchUp(thenU, u, imageOfChange);
    double ofP =
        grid.sum(
            (block, space) -> {
              double sum = 0;
              for (int axis = 0; axis < p.length; axis++) {
                sum += catchUp(thenP[axis][block], p[axis][block], space.own);
              }
              return sum;
            });
    data = halfWay(data, DATA_BIAS * Math.sqrt(ofU / (squaredNorm * squaredChange)));
    gradient = halfWay(gradient, GRADIENT_BIAS * Math.sqrt(ofP / squaredSlope));
  }

  /** Follows {@link #adapt} if there are bounds. */
  void adaptToBounds(double[][] q) {
    double ofQ = grid.sum((block, space) -> catchUp(thenQ[block], q[block], space.own));
    // Bounds that hold nothing back should soon stop shortening the steps of x.
    bound = ofQ > 0 ? halfWay(bound, Math.sqrt(ofQ) / lastDistance) : bound / 2;
  }

  /** On a logarithmic scale. A variable that has not moved says nothing. */
  private static double halfWay(double step, double target) {
    return target > 0 && Double.isFinite(target) ? Math.sqrt(step * target) : step;
  }

  private static double catchUp(double[] then, double[] now, double[] change) {
    double squared = Vectors.squaredDistance(now, then, change);
    System.arraycopy(now, 0, then, 0, now.length);
    return squared;
  }
}
