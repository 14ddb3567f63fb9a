package io.github.bayesrisk.baseline;

/** The Adam update of Kingma and Ba, for one array of weights. */
final class Adam {
  /** Adam's usual β₁. */
  private static final double MEAN_DECAY = 0.9;

  /** The usual 0.999 remembers the large first gradients for longer than a short training lasts. */
  private static final double SQUARE_DECAY = 0.95;

  /** Only guards against 0/0. The usual 1e-8 would stall training on data in small units. */
  private static final double TINY = 1e-150;

  private final double[] weights;
  private final double[] mean;
  private final double[] square;
  private int steps;

  Adam(double[] weights) {
    this.weights = weights;
    mean = new double[weights.length];
    square = new double[weights.length];
  }

  void step(double[] gradient, double learningRate) {
    steps++;
    double rate =
        learningRate
            * Math.sqrt(1 - StrictMath.pow(SQUARE_DECAY, steps))
            / (1 - StrictMath.pow(MEAN_DECAY, steps));
    // Separate loops, because the JIT vectorises only short ones.
    for (int i = 0; i < mean.length; i++) {
      mean[i] += (1 - MEAN_DECAY) * (gradient[i] - mean[i]);
    }
    for (int i = 0; i < square.length; i++) {
      square[i] += (1 - SQUARE_DECAY) * (gradient[i] * gradient[i] - square[i]);
    }
    for (int i = 0; i < weights.length; i++) {
      weights[i] -= rate * mean[i] / (Math.sqrt(square[i]) + TINY);
    }
  }
}
