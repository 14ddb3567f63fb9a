package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.List;

/**
 * Proves how near a total-variation objective is to its minimum. Any u and p with Fᵀu + ∇ᵀp = 0 and
 * ‖p‖ ≤ λ at each pixel give the lower bound −½‖u‖² − ⟨u, y⟩. An iterate meets those conditions
 * only in the limit, so it is repaired.
 */
final class DualBound {
  private static final int MAX_REPAIRS = 10;

  private final double[] observation;
  private final ForwardOperator.Worker operator;
  private final GridGradient grid;
  private final double lambda;
  private final List<double[]> constants;

  /** Takes the operator's {@link #imagesOfConstants}, and never changes them. */
  DualBound(
      double[] observation,
      ForwardOperator.Worker operator,
      Shape shape,
      double lambda,
      List<double[]> constants) {
    this.observation = observation;
    this.operator = operator;
    this.lambda = lambda;
    this.constants = constants;
    grid = new GridGradient(shape);
  }

  /** An orthonormal basis of what F makes of images that are constant in each channel. */
  static List<double[]> imagesOfConstants(ForwardOperator operator) {
    ForwardOperator.Worker worker = operator.newWorker();
    int size = operator.inputShape().size();
    int channels = operator.inputShape().channels();
    double[] probe = new double[operator.outputShape().size()];
    worker.apply(Seeds.PROBES.gaussian(1, size, 0).data, probe);
    List<double[]> basis = new ArrayList<>();
    for (int channel = 0; channel < channels; channel++) {
      int own = channel;
      double[] image = new double[probe.length];
      worker.apply(Vectors.of(size, i -> i % channels == own ? 1 : 0), image);
      projectOut(basis, image);
      if (Vectors.norm(image) > 1e-12 * Vectors.norm(probe)) {
        Vectors.scale(image, 1 / Vectors.norm(image));
        basis.add(image);
      }
    }
    return basis;
  }

  /**
   * A bound on the objective's relative excess at x if it is within the tolerance, and otherwise an
   * estimate.
   */
  double relativeGap(
      double[] x,
      double[] iterateU,
      double[] iterateDown,
      double[] iterateAcross,
      double tolerance) {
    double[] misfit = new double[observation.length];
    operator.apply(x, misfit);
    Vectors.addScaled(misfit, -1, observation);
    double[] a = new double[x.length];
    double[] b = new double[x.length];
    grid.apply(x, a, b);
    double variation = 0;
    for (int i = 0; i < x.length; i++) {
      variation += Math.sqrt(a[i] * a[i] + b[i] * b[i]);
    }
    double objective = Vectors.dot(misfit, misfit) / 2 + lambda * variation;
    double[] down = iterateDown.clone();
    double[] across = iterateAcross.clone();
    clip(down, across);
    // A minimum of zero can be reached only to rounding.
    double floor =
        (1e-24 * Vectors.dot(observation, observation)
                + 1e-14 * lambda * Math.sqrt(x.length) * Vectors.norm(x))
            / tolerance;
    // This part of the gap is cheap, and mostly shows that a repair would be in vain.
    double slack =
        (lambda * variation - Vectors.dot(down, a) - Vectors.dot(across, b)) / (objective + floor);
    if (objective == 0 || slack > tolerance) {
      return objective == 0 ? 0 : slack;
    }
    double[] u = iterateU.clone();
    double gap = Double.POSITIVE_INFINITY;
    for (int round = 0; round < MAX_REPAIRS && gap > tolerance; round++) {
      double lower = repair(u, down, across, a, b);
      double previous = gap;
      gap = (objective - lower) / (lower + floor);
      if (gap > 0.9 * previous) {
        break;
      }
      clip(down, across);
    }
    return gap;
  }

  /**
   * Makes Fᵀu + ∇ᵀp zero, in place, and returns the bound from the multiple of u and p that fits
   * the discs.
   */
  private double repair(double[] u, double[] down, double[] across, double[] a, double[] b) {
    double[] r = new double[down.length];
    double[] image = new double[u.length];
    // u takes up what it can of the residual, because u has no limit to exceed.
    imbalance(u, down, across, r, a);
    operator.apply(r, image);
    operator.adjoint(image, a);
    double size = Vectors.dot(a, a);
    Vectors.addScaled(u, size > 0 ? -Vectors.dot(a, r) / size : 0, image);
    // ∇ᵀp can take up the rest, once that has no constant part.
    projectOut(constants, u);
    imbalance(u, down, across, r, a);
    grid.solveLaplacian(r);
    grid.apply(r, a, b);
    Vectors.addScaled(down, -1, a);
    Vectors.addScaled(across, -1, b);
    double longest = 0;
    for (int i = 0; i < r.length; i++) {
      longest = Math.max(longest, down[i] * down[i] + across[i] * across[i]);
    }
    double energy = Vectors.dot(u, u);
    double gain = -Vectors.dot(u, observation);
    double scale =
        energy > 0 ? Math.max(0, Math.min(gain / energy, lambda / Math.sqrt(longest))) : 0;
    return scale * (gain - scale * energy / 2);
  }

  private void imbalance(
      double[] u, double[] down, double[] across, double[] result, double[] scratch) {
    operator.adjoint(u, result);
    grid.addAdjoint(down, across, result, scratch);
  }

  private void clip(double[] down, double[] across) {
    for (int i = 0; i < down.length; i++) {
      double shrink =
          lambda / Math.max(lambda, Math.sqrt(down[i] * down[i] + across[i] * across[i]));
      down[i] *= shrink;
      across[i] *= shrink;
    }
  }

  private static void projectOut(List<double[]> basis, double[] u) {
    basis.forEach(direction -> Vectors.addScaled(u, -Vectors.dot(direction, u), direction));
  }
}
