package io.github.bayesrisk.neural;

/** The kind of function that a network learns. What is learned starts as zero. */
public enum Regulariser {
  /**
   * 3×3 convolutions with ReLU and skip connections, on the image folded to half its height and
   * width. The default for images.
   */
  CNN,
  /** The same layers, fully connected. The default for vectors. */
  PERCEPTRON,
  /** Kᵀφ(Kx), for 5×5 filters K, each with a learned piecewise-linear φ. */
  FILTER_BANK
}
