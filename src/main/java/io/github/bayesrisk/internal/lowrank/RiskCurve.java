package io.github.bayesrisk.internal.lowrank;

/**
 * The least risk at each rank: what no map removes, plus what the components left out would remove.
 */
final class RiskCurve {
  private final double[] risks;

  RiskCurve(double floor, double[] explained) {
    risks = new double[explained.length + 1];
    risks[explained.length] = floor;
    // Summed from the small end, so that a small risk is not the difference of two large numbers.
    for (int rank = explained.length - 1; rank >= 0; rank--) {
      risks[rank] = risks[rank + 1] + explained[rank];
    }
  }

  double at(int rank) {
    return risks[Math.min(rank, risks.length - 1)];
  }
}
