package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.singular.Quadrature;
import java.util.Optional;

/**
 * Measures white noise where observations are no pictures, so that smooth patches do not show it.
 */
final class NoiseBehind {
  /** Patches are trusted unless the operator shows that the noise is below this share of theirs. */
  private static final double MUCH_LESS = 0.5;

  private NoiseBehind() {}

  /** The sigma, if the operator ends in k-space. */
  static Optional<Double> inKSpace(Samples observed, ForwardOperator operator) {
    ForwardOperator last = operator.parts().get(operator.parts().size() - 1);
    if (last instanceof CoilSampling coils) {
      return Optional.of(coils.sigmaIn(observed));
    }
    return last instanceof FourierSampling sampling
        ? Optional.of(sampling.sigmaIn(observed))
        : Optional.empty();
  }

  /**
   * The sigma along the directions that the operator hardly reaches, if that is much less than what
   * patches showed. Random projections and rays in any order are rough without any noise.
   */
  static Optional<Double> outsideRange(
      Samples observed, ForwardOperator operator, double fromPatches) {
    if (!operator.outputShape().isFlat()
        || operator.asDiagonal().isPresent()
        || operator.axes().isPresent()
        || observed.hasNaN()) {
      return Optional.empty();
    }
    ForwardOperator.Worker worker = operator.newWorker();
    return Quadrature.sigma(
            operator.inputShape().size(), worker::applyAll, worker::adjointAll, observed)
        .filter(sigma -> sigma < MUCH_LESS * fromPatches);
  }
}
