package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.SampleFiles;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FromObservationsTest {
  private static double error(
      Moments moments, ForwardOperator operator, Noise noise, Samples observed, Samples truth) {
    return Metrics.squaredError(
            truth, BayesRisk.inverse(moments, operator, noise).affine().estimate(observed))
        .mean();
  }

  /** Three smooth peaks of random heights. */
  private static Samples spectra(int count, int length) {
    var peaks = new DMatrixRMaj(3, length);
    Arrays.setAll(
        peaks.data,
        at ->
            Math.exp(
                -Math.pow((at % length - length * (1 + Math.floorDiv(at, length)) / 4.0) / 3, 2)));
    return Samples.of(times(gaussian(count, 3, 1), peaks));
  }

  @ParameterizedTest
  @ValueSource(strings = {"white", "unequal", "correlated"})
  void noisySpectraGiveNearlyTheirCleanMoments(String kind) {
    Samples clean = spectra(600, 60);
    Noise noise =
        switch (kind) {
          case "white" -> Noise.white(0.3);
          case "unequal" -> Noise.perCoordinate(Vectors.of(60, j -> 0.1 + 0.01 * j));
          default ->
              Noise.correlated(
                  SimpleMatrix.filled(60, 60, 0.05)
                      .plus(0.09, SimpleMatrix.identity(60))
                      .getDDRM());
        };
    var identity = Identity.of(clean.shape());
    Samples observed = noise.addTo(clean, 2);
    Moments moments = Moments.fromObservations(observed, identity, noise);
    assertClose(moments.covariance(), Moments.of(clean).covariance(), 0.15);
    // Noise that happens to follow the peaks' heights, or to be constant, cannot be told from
    // signal.
    SimpleMatrix heights =
        SimpleMatrix.wrap(gaussian(600, 3, 1)).concatColumns(SimpleMatrix.ones(600, 1));
    SimpleMatrix inseparable =
        heights.mult(
            heights.solve(
                SimpleMatrix.wrap(observed.toMatrix()).minus(SimpleMatrix.wrap(clean.toMatrix()))));
    assertThat(error(moments, identity, noise, observed, clean))
        .isCloseTo(
            error(Moments.of(clean), identity, noise, observed, clean)
                + Math.pow(inseparable.normF(), 2) / 600,
            withinPercentage(4));
  }

  @Test
  void manyBlurredSpectraAreRestoredBetterThanByAnyStationaryPrior() {
    Samples clean = spectra(600, 60);
    var blur = GaussianBlur.of(clean.shape(), 9, 2);
    Noise noise = Noise.white(0.1);
    Samples observed = noise.addTo(blur.apply(clean), 2);
    assertThat(error(Moments.fromObservations(observed, blur, noise), blur, noise, observed, clean))
        .isLessThan(0.7 * error(Moments.stationary(clean), blur, noise, observed, clean));
  }

  @ParameterizedTest
  @ValueSource(strings = {"identity", "blur", "mask", "downsampling"})
  void onePhotographIsRestoredNearlyAsWellAsByItsOwnCleanSpectrum(String kind) {
    Samples whole = SampleFiles.read(TestData.real("photos/cc0/coffee.png"));
    Shape shape = Shape.of(64, 80, 3);
    int width = whole.shape().width();
    Samples photo =
        whole.map(
            shape,
            () ->
                (index, all, part) ->
                    Arrays.setAll(part, j -> all[((150 + j / 240) * width + 200) * 3 + j % 240]));
    ForwardOperator operator =
        switch (kind) {
          case "identity" -> Identity.of(shape);
          case "blur" -> GaussianBlur.of(shape, 7, 1.5);
          case "mask" -> Inpainting.randomPixels(shape, 0.4, 1);
          default -> Downsampling.byArea(shape, 2);
        };
    Noise noise = Noise.white(0.04);
    Samples observed = noise.addTo(operator.apply(photo), 1);
    Moments moments = Moments.fromObservations(observed, operator, noise);
    assertThat(moments.toString()).startsWith("stationary");
    assertThat(error(moments, operator, noise, observed, photo))
        .isLessThan(
            1.25 * error(Moments.stationary(photo, shape), operator, noise, observed, photo));
  }

  @Test
  void aConstantImageAndPureNoiseGiveAConstant() {
    Shape shape = Shape.of(12, 12);
    var identity = Identity.of(shape);
    Samples grey = Samples.of(SimpleMatrix.filled(1, 144, 0.5)).withShape(shape);
    for (Noise noise : List.of(Noise.none(), Noise.white(0.1), Noise.poissonGaussian(0.02, 0))) {
      Samples observed = noise.addTo(grey, 1);
      assertThat(
              error(
                  Moments.fromObservations(observed, identity, noise),
                  identity,
                  noise,
                  observed,
                  grey))
          .isLessThan(0.05 * 144 * 0.01);
    }
  }
}
