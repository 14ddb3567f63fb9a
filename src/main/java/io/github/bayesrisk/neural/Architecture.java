package io.github.bayesrisk.neural;

/**
 * How a network uses F. R is its {@link Regulariser}, B its number of blocks, η a learned step, and
 * T = (FᵀF + λI)⁻¹.
 */
public enum Architecture {
  /** x₀ = ηFᵀy and xₖ₊₁ = xₖ − ηFᵀF·xₖ − ηR(xₖ). The output is x₀ + … + x_B. */
  NEUMANN("Neumann network"),
  /**
   * x₀ = TFᵀy and xₖ₊₁ = λT(xₖ − R(xₖ)). The output is x₀ + … + x_B. A CNN as R starts as the
   * linear filter that suits the samples.
   */
  PRECONDITIONED_NEUMANN("preconditioned Neumann network"),
  /**
   * x₀ is the Bayes-optimal affine estimate, and xₖ₊₁ = x₀ + λT(xₖ + Rₖ − x₀), where each Rₖ has
   * its own weights and builds on the last one's features. The output is x_B. It starts as the
   * closed form and learns only what that misses, which makes it the one to try first.
   */
  NEUMANN_FROM_OPTIMUM("Neumann network from the optimum"),
  /** x₀ = ηFᵀy and xₖ₊₁ = xₖ + ηFᵀ(y − F·xₖ) − ηR(xₖ). The output is x_B. */
  GRADIENT_DESCENT("unrolled gradient descent"),
  /** x₀ = TFᵀy and xₖ₊₁ = T(Fᵀy + λ(xₖ − R(xₖ))). The output is x_B. */
  MODL("MoDL"),
  /** Unrolled gradient descent with a {@link Regulariser#FILTER_BANK} of its own in each block. */
  TNRD("TNRD"),
  /** B residual blocks, each with weights of its own, applied to Fᵀy. F has no other use. */
  RESIDUAL_AUTOENCODER("residual autoencoder"),
  /**
   * G(z) for the z that minimises ‖y − F·G(z)‖², by 200 steps of Adam. G is the decoder of a
   * variational autoencoder of clean samples: a perceptron with 32 inputs.
   */
  GENERATIVE_PRIOR("generative prior");

  private final String title;

  Architecture(String title) {
    this.title = title;
  }

  /** Whether it applies T, and so has a λ. */
  boolean isPreconditioned() {
    return this == PRECONDITIONED_NEUMANN || this == NEUMANN_FROM_OPTIMUM || this == MODL;
  }

  @Override
  public String toString() {
    return title;
  }
}
