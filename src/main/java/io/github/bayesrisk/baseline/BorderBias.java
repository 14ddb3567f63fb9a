package io.github.bayesrisk.baseline;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.singular.Lanczos;
import io.github.bayesrisk.internal.singular.SpectrumModel;
import io.github.bayesrisk.internal.support.Grid;
import java.util.ArrayList;
import java.util.List;

/**
 * The error that Tikhonov makes along an image's border, which no Fourier spectrum shows. A padded
 * blur sees the border less well than the rest, so λ pulls it further towards zero. On a bright
 * image with little detail that can be most of the error.
 *
 * <p>It is measured on a constant image. Along a side nothing varies then, which leaves one short
 * signal for each axis, behind the kernel summed over the other axes.
 */
final class BorderBias {
  /** Enough for the λ at which a border matters, down to about 1e-4. */
  private static final int MOST_STEPS = 300;

  /** The border is taken to gain nothing from a λ below this many times σ² over the mean square. */
  private static final double NOISE_MARGIN = 10;

  private final List<Lanczos> axes = new ArrayList<>();
  private final SpectrumModel model;
  private final int[] lengths;
  private final double squaredGain;

  /** The sum of the squares of the signals, and the share of it that lies outside the frame. */
  private final double energy;

  private final double outside;

  /** Below this λ, the noise that the border lets in outweighs what it gains. */
  private final double least;

  BorderBias(Convolution convolution, SpectrumModel model) {
    this.model = model;
    lengths = convolution.inputShape().spatialAxes();
    double[] kernel = convolution.kernel().get(0);
    var grid = new Grid(convolution.kernel().shape().dimensions());
    squaredGain = Math.pow(Vectors.sum(kernel), 2);
    // A kernel that finds edges says nothing about how bright an image is.
    double meanSquare = squaredGain > model.lambda() ? model.meanSquare() / squaredGain : 0;
    outside = 1 - (double) convolution.outputShape().size() / convolution.inputShape().size();
    energy = meanSquare * model.count() / (1 - outside);
    least = meanSquare > 0 ? NOISE_MARGIN * Math.pow(model.sigma(), 2) / meanSquare : 0;
    for (int axis = 0; axis < lengths.length; axis++) {
      double[] profile = new double[grid.length(axis)];
      for (int i = 0; i < kernel.length; i++) {
        profile[grid.coordinate(i, axis)] += kernel[i];
      }
      var line =
          Convolution.of(Shape.of(lengths[axis]), profile).withPadding(convolution.padding());
      ForwardOperator.Worker worker = line.newWorker();
      double[] image = new double[line.outputShape().size()];
      var lanczos =
          new Lanczos(
              (from, to) -> {
                worker.apply(from.get(0), image);
                worker.adjoint(image, to.get(0));
              },
              List.of(Vectors.of(lengths[axis], i -> 1)));
      lanczos.extendTo(
          (int) Math.min(MOST_STEPS, 10 * Math.sqrt(squaredGain / model.lambda()) + 10));
      axes.add(lanczos);
    }
  }

  /** The model's λ, once this error is counted too. */
  double bestLambda() {
    return Math.max(least / NOISE_MARGIN, model.lambda(this::error));
  }

  /** The squared error in x, beyond what the same λ takes off the mean everywhere. */
  private double error(double lambda) {
    double everywhere = Math.pow(lambda / (squaredGain + lambda), 2);
    double kept = 1;
    for (int axis = 0; axis < lengths.length; axis++) {
      kept *=
          1
              - Math.max(
                  0,
                  axes.get(axis).shrunkBy(lambda + least) / lengths[axis]
                      - Math.pow((lambda + least) / (squaredGain + lambda + least), 2));
    }
    return energy * (1 - kept + outside * everywhere);
  }
}
