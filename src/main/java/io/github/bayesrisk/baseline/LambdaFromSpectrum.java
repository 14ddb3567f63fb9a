package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.singular.FourierBands;
import io.github.bayesrisk.internal.singular.Quadrature;
import io.github.bayesrisk.internal.singular.SpectrumModel;
import io.github.bayesrisk.internal.solve.Measurement;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Optional;
import java.util.stream.IntStream;

/** Chooses Tikhonov's λ from observations alone, by the quickest way to F's singular values. */
final class LambdaFromSpectrum {
  /** An image has room for a kernel if it is this many times as long. */
  private static final int CRAMPED = 5;

  private LambdaFromSpectrum() {}

  /** Empty if all of F's singular values are alike, so that noise and signal look the same. */
  static Optional<Double> choose(Measurement measurement, Samples observations) {
    ForwardOperator operator = measurement.operator();
    Optional<Convolution> blur = operator.asConvolution();
    if (blur.isPresent() && !(isCramped(blur.get()) && measurement.basis().isPresent())) {
      return behindBlur(blur.get(), observations);
    }
    return measurement
        .basis()
        .map(basis -> SpectrumModel.of(basis.bands(observations)).map(SpectrumModel::lambda))
        .orElseGet(() -> byProducts(operator, observations));
  }

  /** Where the border is most of the image, the singular vectors are not like waves. */
  private static boolean isCramped(Convolution blur) {
    int[] kernel = blur.kernel().shape().dimensions();
    int[] lengths = blur.inputShape().spatialAxes();
    return blur.padding() != Padding.PERIODIC
        && IntStream.range(0, kernel.length)
            .anyMatch(axis -> kernel[axis] > 1 && CRAMPED * kernel[axis] > lengths[axis]);
  }

  private static Optional<Double> behindBlur(Convolution blur, Samples observations) {
    boolean periodic = blur.padding() == Padding.PERIODIC;
    return SpectrumModel.of(
            FourierBands.of(blur.kernel(), periodic, blur.outputShape(), observations))
        .map(model -> periodic ? model.lambda() : new BorderBias(blur, model).bestLambda());
  }

  private static Optional<Double> byProducts(ForwardOperator operator, Samples observations) {
    ForwardOperator.Worker worker = operator.newWorker();
    return Steps.asOne(
        "choosing lambda",
        () ->
            Quadrature.lambda(
                operator.inputShape().size(), worker::applyAll, worker::adjointAll, observations));
  }
}
