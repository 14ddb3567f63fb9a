package io.github.bayesrisk.neural;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.orthonormal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.NeedsPyTorch;
import io.github.bayesrisk.baseline.NeumannSeries;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.internal.network.NetworkProblem;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@NeedsPyTorch
class UnrollingTest {
  private static final Shape SHAPE = Shape.of(5, 6, 2);
  private static final torch.ScalarType DOUBLE = torch.ScalarType.Double;

  @BeforeAll
  static void load() {
    PyTorch.require();
  }

  private static Physics physics(ForwardOperator operator, double lambda) {
    return new Physics(
        new NetworkProblem(
            NetworkProblem.Kind.INVERSE,
            operator,
            1,
            lambda,
            new DMatrixRMaj(1, operator.inputShape().size()),
            1,
            null));
  }

  static Stream<Arguments> layouts() {
    // Neither square nor symmetric, so that a wrong adjoint shows.
    ForwardOperator inJava = Convolution.of(SHAPE, matrix(2, .5, .1, .3, 0, .2, -.1));
    ForwardOperator dense = inJava.then(MatrixOperator.of(scaled(.1, gaussian(20, 60, 1))));
    return Arrays.stream(Architecture.values())
        .flatMap(
            architecture ->
                (switch (architecture) {
                      case TNRD -> Stream.of(Regulariser.FILTER_BANK);
                      case GENERATIVE_PRIOR -> Stream.of(Regulariser.PERCEPTRON);
                      default -> Stream.of(Regulariser.CNN, Regulariser.PERCEPTRON);
                    })
                    .map(
                        kind ->
                            new NetworkLayout(
                                architecture, kind, 3, 4, kind == Regulariser.FILTER_BANK ? 0 : 1)))
        .flatMap(layout -> Stream.of(Arguments.of(layout, inJava), Arguments.of(layout, dense)));
  }

  private static DMatrixRMaj scaled(double factor, DMatrixRMaj matrix) {
    return SimpleMatrix.wrap(matrix).scale(factor).getDDRM();
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void everyWeightsGradientMatchesFiniteDifferences(
      NetworkLayout layout, ForwardOperator operator) {
    Tensors.run(
        () -> {
          var network = new Network(layout, physics(operator, 0.3), DOUBLE);
          Tensor start = Tensors.of(gaussian(2, 60, 2), DOUBLE);
          Tensor truth = Tensors.of(gaussian(2, 60, 3), DOUBLE);
          Map<String, DMatrixRMaj> drawn = new LinkedHashMap<>();
          var batch = new Batches.Batch(gaussian(2, 60, 2), gaussian(2, 60, 3));
          drawn.putAll(FixedWeights.of(network, batch, 0.5));
          network.loss(Weights.drawing(drawn, 1, DOUBLE), new Tape(), start, truth, 1);
          // Weights that start at zero would hide the gradients of those before them.
          var random = new Random(1);
          drawn
              .values()
              .forEach(matrix -> RandomMatrices_DDRM.addUniform(matrix, -0.1, 0.1, random));
          Map<String, Tensor> tensors =
              Weights.convert(drawn, matrix -> Tensors.of(matrix, DOUBLE).requires_grad_());
          Weights weights = Weights.of(tensors);
          var tape = new Tape();
          tape.backward(network.loss(weights, tape, start, truth, 1));
          assertThat(tensors).hasSizeGreaterThan(4);
          tensors.forEach(
              (name, weight) -> {
                Tensor direction =
                    Tensors.of(gaussian((int) weight.size(0), (int) weight.size(1), 4), DOUBLE);
                // Small, so that no ReLU changes sides between the two points.
                double step = 1e-7;
                weight.detach().add_(direction, new Scalar(step));
                double above = network.loss(weights, new Tape(), start, truth, 1).item_double();
                weight.detach().sub_(direction, new Scalar(2 * step));
                double below = network.loss(weights, new Tape(), start, truth, 1).item_double();
                weight.detach().add_(direction, new Scalar(step));
                double expected = (above - below) / (2 * step);
                assertThat(weight.grad().mul(direction).sum().item_double())
                    .as(name)
                    .isCloseTo(expected, within(1e-7 + 1e-5 * Math.abs(expected)));
              });
        });
  }

  /** Runs three blocks with R(x) = weight·x, on the start that the architecture makes of y. */
  private static DMatrixRMaj linear(
      ForwardOperator operator,
      Samples y,
      Architecture architecture,
      double weight,
      BiFunction<Unrolling, Tensor, Tensor> method) {
    Physics physics = physics(operator, 0.3);
    return Tensors.free(
        () -> {
          var unrolling =
              new Unrolling(
                  3,
                  physics.maps(architecture, DOUBLE),
                  new Tape(),
                  (block, x) -> x.mul(new Scalar(weight)));
          return Tensors.toMatrix(
              method.apply(unrolling, Tensors.of(physics.start(architecture, y), DOUBLE)));
        });
  }

  private static Tensor number(double value) {
    return Tensors.of(matrix(1, value), DOUBLE);
  }

  @Property(tries = 10, seed = "1")
  void aLinearRegulariserGivesTheNeumannSeries(
      @ForAll long seed, @ForAll @IntRange(min = 7, max = 11) int outputs) {
    PyTorch.require();
    var operator = MatrixOperator.of(scaled(.1, gaussian(outputs, 9, seed)));
    Samples y = Samples.of(gaussian(3, outputs, ~seed));
    DMatrixRMaj series = NeumannSeries.of(operator, 0.2, 3).withStepSize(0.5).apply(y).toMatrix();
    assertClose(
        linear(operator, y, Architecture.NEUMANN, 0.2, (u, back) -> u.neumann(back, number(.5))),
        series,
        1e-12);
    // Gradient descent's iterates are the same series' partial sums.
    assertClose(
        linear(
            operator,
            y,
            Architecture.GRADIENT_DESCENT,
            0.2,
            (u, back) -> u.gradientDescent(back, number(.5))),
        series,
        1e-12);
    // With R(x) = x/3, λ(x − R(x)) is (0.3 − 0.1)·x, and MoDL's iterates are the series' partial
    // sums.
    DMatrixRMaj preconditioned =
        NeumannSeries.of(operator, 0.1, 3).preconditioned(0.3).apply(y).toMatrix();
    assertClose(
        linear(
            operator, y, Architecture.PRECONDITIONED_NEUMANN, 1 / 3.0, Unrolling::preconditioned),
        preconditioned,
        1e-10);
    assertClose(
        linear(operator, y, Architecture.MODL, 1 / 3.0, Unrolling::modl), preconditioned, 1e-10);
  }

  /**
   * For x = U·c and F with orthonormal rows, take R(x) = −a·(I − FᵀF)·U(FU)†·F·x on the subspace
   * that F·x lies in. Summing the series, the unobserved part comes out exact for a = 1/(η²·Σₖ(B −
   * k)(1 − η)ᵏ), and the observed part falls short by (1 − η)^(B+1).
   */
  @Property(tries = 20, seed = "2")
  void theIdealRegulariserMeetsTheBoundOnAUnionOfSubspaces(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 8) int blocks,
      @ForAll @IntRange(min = 1, max = 9) int tenths) {
    PyTorch.require();
    double eta = tenths / 10.0;
    SimpleMatrix f = SimpleMatrix.wrap(orthonormal(12, 7, seed)).transpose();
    SimpleMatrix unobserved = SimpleMatrix.identity(12).minus(f.transpose().mult(f));
    List<SimpleMatrix> bases =
        IntStream.range(1, 4)
            .mapToObj(k -> SimpleMatrix.wrap(orthonormal(12, 3, seed + k)))
            .toList();
    double gain =
        1
            / (eta
                * eta
                * IntStream.range(0, blocks)
                    .mapToDouble(k -> (blocks - k) * Math.pow(1 - eta, k))
                    .sum());
    Unrolling.BlockFunction ideal =
        (block, row) -> {
          SimpleMatrix seen = f.mult(SimpleMatrix.wrap(Tensors.toMatrix(row)).transpose());
          SimpleMatrix lifted =
              bases.stream()
                  .map(u -> u.mult(f.mult(u).pseudoInverse()).mult(seen))
                  .min(Comparator.comparingDouble(x -> f.mult(x).minus(seen).normF()))
                  .orElseThrow();
          return Tensors.of(unobserved.mult(lifted).scale(-gain).transpose().getDDRM(), DOUBLE);
        };
    Physics physics = physics(MatrixOperator.of(f), 1);
    for (SimpleMatrix basis : bases) {
      SimpleMatrix x = basis.mult(SimpleMatrix.wrap(gaussian(3, 1, ~seed)));
      DMatrixRMaj back = f.transpose().mult(f).mult(x).transpose().getDDRM();
      DMatrixRMaj estimate =
          Tensors.free(
              () ->
                  Tensors.toMatrix(
                      new Unrolling(
                              blocks, physics.maps(Architecture.NEUMANN, DOUBLE), new Tape(), ideal)
                          .neumann(Tensors.of(back, DOUBLE), number(eta))));
      assertThat(SimpleMatrix.wrap(estimate).transpose().minus(x).normF())
          .isLessThanOrEqualTo(Math.pow(1 - eta, blocks + 1) * f.mult(x).normF() + 1e-12);
    }
  }
}
