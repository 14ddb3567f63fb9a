package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;

/**
 * The settings of an {@link Alternation}. They came from a coordinate search on Berkeley training
 * photographs behind each kind of operator, and on brain images that no reported figure uses.
 *
 * @param count how many rounds there are
 * @param refining how many of them, at the end, refine their denoising
 * @param first the first level of denoising, as a multiple of the image's standard deviation
 * @param last the last, as a multiple of the geometric mean of that and of the noise's sigma
 * @param floor the least that the last level is, as a multiple of the image's standard deviation
 * @param weight at the level s, the data step has λ = weight·sigma² / s². A volume takes less,
 *     because its denoiser finds more similar patches and removes more
 * @param stride the multiple of the data step that is taken
 * @param memory the share of what one round's denoising removed that the next gives back
 * @param iterations the most in one data step, each of which goes on from the last
 * @param leastLambda as a multiple of the operator's squared gain. Behind a blur a smaller λ takes
 *     hundreds of iterations, and a step that is cut short rings along the border
 */
record Rounds(
    int count,
    int refining,
    double first,
    double last,
    double floor,
    double weight,
    double stride,
    double memory,
    int iterations,
    double leastLambda) {
  /** A blur weakens frequencies but loses few. */
  static Rounds forBlur(Shape shape) {
    return Schedule.axes(shape) > 2
        ? new Rounds(8, 0, 3.5, 0.42, 0, 0.2, 1, 0.5, 60, 1e-4)
        : new Rounds(9, 2, 3.5, 0.38, 0, 0.45, 1.4, 0.5, 60, 1e-4);
  }

  /**
   * After an {@link Interpolation}, the first level is about that of its error, which grows as
   * fewer values are seen. A higher one would erase detail, and let the gaps' pattern back in.
   */
  static Rounds forGaps(Shape shape, double share) {
    double sparseness = Math.pow(share, -0.4);
    return Schedule.axes(shape) > 2
        ? new Rounds(18, 0, 0.6 * sparseness, 0.25, 0.03, 0.2, 1.5, 0.8, 8, 0)
        : new Rounds(13, 4, 0.18 * sparseness, 0.33, 0.09, 0.33, 1.5, 0.8, 8, 0);
  }

  /** What an operator loses altogether, the denoiser fills in only a little in each round. */
  static Rounds forAnyOperator(Shape shape) {
    return new Rounds(20, 0, 1.8, 0.25, 0, Schedule.axes(shape) > 2 ? 0.2 : 0.35, 1, 0.85, 8, 0);
  }
}
