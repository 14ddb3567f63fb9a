package io.github.bayesrisk.neural;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;

/**
 * The Neumann networks of Gilton, Ongie and Willett (<i>Neumann Networks for Inverse Problems in
 * Imaging</i>, arXiv:1901.03707), ready to train. {@link NetworkTrainer#of} has their rivals too.
 */
public final class NeumannNetwork {
  private NeumannNetwork() {}

  /** {@link Architecture#NEUMANN}. */
  public static NetworkTrainer of(ForwardOperator operator, Noise noise) {
    return NetworkTrainer.of(Architecture.NEUMANN, operator, noise);
  }

  /** {@link Architecture#PRECONDITIONED_NEUMANN}. */
  public static NetworkTrainer preconditioned(ForwardOperator operator, Noise noise) {
    return NetworkTrainer.of(Architecture.PRECONDITIONED_NEUMANN, operator, noise);
  }

  /** {@link Architecture#NEUMANN_FROM_OPTIMUM}, which is the one to try first. */
  public static NetworkTrainer fromOptimum(ForwardOperator operator, Noise noise) {
    return NetworkTrainer.of(Architecture.NEUMANN_FROM_OPTIMUM, operator, noise);
  }
}
