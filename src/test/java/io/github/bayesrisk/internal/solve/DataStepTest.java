package io.github.bayesrisk.internal.solve;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.WorkerOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DataStepTest {
  private static final Shape SHAPE = Shape.of(50, 44, 2);
  private static final Stopping STOPPING = new Stopping(1e-8, 2000);

  private static Convolution shake(Padding padding) {
    double[] kernel = Arrays.stream(gaussian(1, 63, 1).data).map(v -> v * v / 63).toArray();
    return Convolution.of(SHAPE, Samples.of(new double[][] {kernel}).withShape(Shape.of(7, 9)))
        .withPadding(padding);
  }

  static Stream<ForwardOperator> operators() {
    return Stream.concat(
        Arrays.stream(Padding.values()).map(DataStepTest::shake),
        Stream.<ForwardOperator>of(
            GaussianBlur.alongAxes(Shape.volume(6, 9, 8, 2), 1, 0.5, 0.7),
            GaussianBlur.of(SHAPE, 5, 1).withPadding(Padding.VALID),
            Inpainting.randomPixels(SHAPE, 0.3, 1),
            MatrixOperator.of(gaussian(5, 9, 1))));
  }

  /** An answer is one whose x is a fixed point: x = z + FᵀW(y − Fx) / λ. */
  @ParameterizedTest
  @MethodSource("operators")
  void stepsInSequenceMeetTheirEquations(ForwardOperator operator) {
    int size = operator.inputShape().size();
    double[] y = gaussian(1, operator.outputShape().size(), 2).data;
    DataStep solver = Solver.ridge(operator, 1).newStep(y);
    double[] x = new double[size];
    for (int step = 0; step < 4; step++) {
      double lambda = step == 1 ? 3 : 0.02;
      double[] z = gaussian(1, size, step).data;
      double[] weights =
          Vectors.of(
              y.length, step < 2 ? i -> 1 : step < 3 ? i -> 0.5 + i % 3 : i -> i < 40 ? 0 : 1);
      Outcome outcome =
          solver.solve(
              z,
              step < 2 ? unit(operator) : new WeightedNoise(unit(operator), weights),
              lambda,
              STOPPING,
              x);
      assertThat(outcome.converged()).isTrue();
      double[] image = new double[y.length];
      double[] gradient = new double[size];
      operator.newWorker().apply(x, image);
      operator
          .newWorker()
          .adjoint(Vectors.of(y.length, i -> weights[i] * (y[i] - image[i])), gradient);
      Vectors.addTwo(gradient, -lambda, x, lambda, z, size);
      // The gradient is the error times FᵀWF + λI, which is λ or about 1, whichever is more.
      assertThat(Vectors.norm(gradient)).isLessThan(Math.max(1, lambda) * 1e-8 * Vectors.norm(x));
    }
  }

  private static NoiseCovariance unit(ForwardOperator operator) {
    return Noise.white(1).covarianceOn(operator.outputShape());
  }

  private static int iterations(ForwardOperator operator) {
    int size = operator.inputShape().size();
    return Solver.ridge(operator, 1)
        .newStep(gaussian(1, operator.outputShape().size(), 2).data)
        .solve(gaussian(1, size, 3).data, unit(operator), 1e-3, STOPPING, new double[size])
        .iterations();
  }

  @Test
  void masksAndConvolutionsTakeFewIterations() {
    assertThat(iterations(Inpainting.randomPixels(SHAPE, 0.3, 1))).isLessThanOrEqualTo(2);
    assertThat(iterations(FourierSampling.cartesian(SHAPE, 0.4, 0.1, 1))).isLessThanOrEqualTo(3);
    assertThat(iterations(shake(Padding.PERIODIC))).isEqualTo(1);
    Convolution valid = shake(Padding.VALID);
    int plain = iterations(new Opaque(valid));
    assertThat(4 * iterations(valid)).isLessThan(plain);
    assertThat(iterations(valid.then(Inpainting.randomPixels(valid.outputShape(), 1, 1))))
        .isEqualTo(iterations(valid));
    ForwardOperator holed = valid.then(Inpainting.centralBox(valid.outputShape(), 3, 3));
    assertThat(2 * iterations(holed)).isLessThan(iterations(new Opaque(holed)));
  }

  /** An operator that states nothing of its structure. */
  private static final class Opaque extends WorkerOperator {
    private final ForwardOperator operator;

    Opaque(ForwardOperator operator) {
      super(operator.inputShape(), operator.outputShape());
      this.operator = operator;
    }

    @Override
    public Worker newWorker() {
      return operator.newWorker();
    }
  }
}
