package io.github.bayesrisk.neural;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.NeedsPyTorch;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FunctionOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsPyTorch
class TrainingTest {
  private static final Samples.Split DATA = Phantoms.generate(500, 12, 11, 1).split(0.8);
  private static final Shape SHAPE = DATA.train().shape();
  private static final GaussianBlur BLUR = GaussianBlur.of(SHAPE, 5, 1);
  private static final Noise NOISE = Noise.white(0.05);
  private static final Samples OBSERVED = NOISE.addTo(BLUR.apply(DATA.test()), 1);

  @TempDir Path folder;

  private static NetworkTrainer small(
      Architecture architecture, ForwardOperator operator, Noise noise) {
    return NetworkTrainer.of(architecture, operator, noise)
        .withRegulariser(Regulariser.CNN, 8, 1)
        .withSteps(20);
  }

  private static NetworkTrainer small() {
    return small(Architecture.PRECONDITIONED_NEUMANN, BLUR, NOISE);
  }

  private static double error(Estimator estimator) {
    return Metrics.squaredError(DATA.test(), estimator.apply(OBSERVED)).mean();
  }

  private Estimator reloaded(TrainedNetwork network) {
    ModelFiles.write(network, folder.resolve("network.npz"));
    return ModelFiles.read(folder.resolve("network.npz"));
  }

  @ParameterizedTest
  @EnumSource
  void eachMethodImprovesOnItsStartAndSurvivesSaving(Architecture architecture) {
    NetworkTrainer trainer = NetworkTrainer.of(architecture, BLUR, NOISE);
    TrainedNetwork untrained = trainer.withSteps(1).withLearningRate(1e-30).train(DATA.train(), 1);
    // The optimum is the hardest start to improve on.
    int steps = architecture == Architecture.NEUMANN_FROM_OPTIMUM ? 120 : 80;
    TrainedNetwork trained = trainer.withSteps(steps).train(DATA.train(), 1);
    assertThat(error(trained)).isLessThan(0.9 * error(untrained));
    assertThat(trained.validationError()).isCloseTo(error(trained), withinPercentage(30));
    Samples few = OBSERVED.slice(0, 3);
    assertClose(reloaded(trained).apply(few).toMatrix(), trained.apply(few).toMatrix(), 1e-4);
    assertThat(reloaded(trained)).hasToString(trained.toString());
  }

  @Test
  void theNetworkFromTheOptimumStartsAsTheClosedFormAndNeverEndsWorse() {
    LowRankMap map = BayesRisk.inverse(Moments.of(DATA.train()), BLUR, NOISE).affine().optimalMap();
    TrainedNetwork spoilt =
        small(Architecture.NEUMANN_FROM_OPTIMUM, BLUR, NOISE)
            .withStart(map)
            .withSteps(1)
            .withLearningRate(30)
            .train(DATA.train(), 1);
    assertClose(spoilt.apply(OBSERVED).toMatrix(), map.apply(OBSERVED).toMatrix(), 1e-6);
  }

  @Test
  void itsDefaultStartIsTheDefaultPosteriorAndWithoutNoiseItKeepsToTheData() {
    var hole = Inpainting.centralBox(SHAPE, 4, 4);
    Samples observed = hole.apply(DATA.test());
    NetworkTrainer trainer = small(Architecture.NEUMANN_FROM_OPTIMUM, hole, Noise.none());
    assertClose(
        trainer
            .withSteps(1)
            .withLearningRate(1e-30)
            .train(DATA.train(), DATA.test(), 1)
            .apply(observed)
            .toMatrix(),
        BayesRisk.inverse(DATA.train().shuffle(1), hole, Noise.none())
            .estimate(observed)
            .toMatrix(),
        1e-6);
    assertClose(
        hole.apply(trainer.train(DATA.train(), 1).apply(observed)).toMatrix(),
        observed.toMatrix(),
        1e-3);
  }

  @Test
  void aSeedRepeatsARunAndThreadsShareANetwork() {
    TrainedNetwork network = small().train(DATA.train(), 1);
    double[] expected = network.apply(OBSERVED).toMatrix().data;
    assertThat(small().train(DATA.train(), 1).apply(OBSERVED).toMatrix().data).isEqualTo(expected);
    assertThat(small().train(DATA.train(), 2).apply(OBSERVED).toMatrix().data)
        .isNotEqualTo(expected);
    assertThat(
            IntStream.range(0, 16)
                .parallel()
                .mapToObj(i -> network.apply(OBSERVED).toMatrix().data))
        .allSatisfy(actual -> assertThat(actual).isEqualTo(expected));
    assertThat(network.apply(OBSERVED.slice(0, 0)).count()).isZero();
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-20, 255, 1e20})
  void unitsDoNotMatter(double unit) {
    UnaryOperator<Samples> convert =
        samples ->
            Samples.of(
                SimpleMatrix.wrap(samples.toMatrix()).plus(1000).scale(unit).getDDRM(), SHAPE);
    for (Architecture architecture : List.of(Architecture.NEUMANN, Architecture.MODL)) {
      Samples expected = small(architecture, BLUR, NOISE).train(DATA.train(), 1).apply(OBSERVED);
      Samples actual =
          small(architecture, BLUR, Noise.white(0.05 * unit))
              .train(convert.apply(DATA.train()), 1)
              .apply(convert.apply(OBSERVED));
      assertClose(
          SimpleMatrix.wrap(actual.toMatrix()).divide(unit).minus(1000).getDDRM(),
          expected.toMatrix(),
          1e-3);
    }
  }

  static Stream<ForwardOperator> operators() {
    Shape colour = Shape.of(6, 8, 3);
    return Stream.of(
        Downsampling.byArea(colour, 2),
        Inpainting.centralBox(colour, 2, 2),
        GaussianBlur.of(Shape.of(15), 3, 1),
        MatrixOperator.of(gaussian(5, 24, 1)).withShapes(Shape.of(2, 2, 2, 3), Shape.of(5)),
        FunctionOperator.of(Shape.of(7, 1), Shape.of(7), x -> x, y -> y));
  }

  @ParameterizedTest
  @MethodSource("operators")
  void anyOperatorAndShapeTrainsAndReloads(ForwardOperator operator) {
    Samples train = Samples.of(lowRank(40, operator.inputShape().size(), 2, 1));
    Samples observed = operator.apply(train);
    boolean image = operator.inputShape().dimensions().length <= 3;
    for (Regulariser kind :
        image ? Regulariser.values() : new Regulariser[] {Regulariser.PERCEPTRON}) {
      TrainedNetwork network =
          NeumannNetwork.preconditioned(operator, Noise.none())
              .withRegulariser(kind, 4, 0)
              .withSteps(5)
              .train(train, 1);
      Samples estimates = reloaded(network).apply(observed);
      assertThat(estimates.shape()).isEqualTo(operator.inputShape());
      assertClose(estimates.toMatrix(), network.apply(observed).toMatrix(), 1e-5);
    }
  }

  @Test
  void aLargeOperatorNeedsNoMatrixAndIsGivenBackOnReading() {
    Samples images = Phantoms.generate(3, 256, 256, 1);
    var box = Inpainting.centralBox(images.shape(), 8, 8);
    UnaryOperator<double[]> hide = x -> box.apply(Samples.of(new double[][] {x})).get(0);
    var hole = FunctionOperator.of(images.shape(), images.shape(), hide, hide);
    TrainedNetwork network =
        small(Architecture.PRECONDITIONED_NEUMANN, hole, NOISE).withSteps(2).train(images, 1);
    Path path = folder.resolve("network.npz");
    assertThatThrownBy(() -> reloaded(network))
        .hasMessageContaining("ModelFiles.read(path, operator)");
    assertClose(
        ModelFiles.read(path, hole).apply(hole.apply(images)).toMatrix(),
        network.apply(hole.apply(images)).toMatrix(),
        0);
    assertThatThrownBy(() -> ModelFiles.read(path, Inpainting.centralBox(images.shape(), 4, 16)))
        .hasMessageContaining("acts differently");
  }

  /** The estimates are those that each network gave before it was saved. */
  @ParameterizedTest
  @EnumSource
  void filesOfVersionOneStillOpen(Architecture architecture) {
    Path estimates = TestData.resource("models/network-estimates.npz");
    Estimator network =
        ModelFiles.read(
            TestData.resource(
                "models/network-" + architecture.name().toLowerCase(Locale.ROOT) + "-v1.npz"));
    for (Estimator each : List.of(network, reloaded((TrainedNetwork) network))) {
      assertClose(
          each.apply(SampleFiles.read(estimates, "observations")).toMatrix(),
          SampleFiles.read(estimates, architecture.name()).toMatrix(),
          1e-3);
    }
  }

  /** Again the estimates are those from before saving. */
  @ParameterizedTest
  @ValueSource(strings = {"from_optimum", "preconditioned", "denoiser"})
  void filesOfVersionTwoStillOpen(String name) {
    Path estimates = TestData.resource("models/network-estimates-v2.npz");
    Estimator network = ModelFiles.read(TestData.resource("models/network-" + name + "-v2.npz"));
    assertClose(
        network.apply(SampleFiles.read(estimates, "observations")).toMatrix(),
        SampleFiles.read(estimates, name).toMatrix(),
        1e-5);
  }

  @Test
  void divergenceIsNamed() {
    for (NetworkTrainer trainer :
        List.of(small(), NetworkTrainer.of(Architecture.TNRD, BLUR, NOISE))) {
      assertThatThrownBy(() -> trainer.withSteps(100).withLearningRate(1e4).train(DATA.train(), 1))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("diverged", "learning rate");
    }
  }

  @Test
  void progressIsReportedAndAnInterruptStopsTraining() {
    List<Long> reports = new ArrayList<>();
    TrainedNetwork network =
        small()
            .withBudget(Duration.ofNanos(1))
            .withProgress((task, done, total) -> reports.add(total - done))
            .train(DATA.train(), 1);
    assertThat(network.steps()).isOne();
    assertThat(reports).containsExactly(1000L, 0L);
    NetworkTrainer endless =
        small()
            .withBudget(Duration.ofDays(1))
            .withProgress((task, done, total) -> Thread.currentThread().interrupt());
    assertThatThrownBy(() -> endless.train(DATA.train(), 1))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void nativeMemoryStaysFlat() {
    List<Long> pointers = new ArrayList<>();
    long before = Pointer.totalCount();
    small()
        .withSteps(60)
        .withProgress((task, done, total) -> pointers.add(Pointer.totalCount()))
        .train(DATA.train(), 1)
        .apply(OBSERVED);
    assertThat(pointers.get(59)).isLessThanOrEqualTo(pointers.get(2));
    assertThat(Pointer.totalCount()).isLessThanOrEqualTo(before);
  }

  @Test
  void mistakesAreNamed() {
    assertThatThrownBy(() -> small().train(Phantoms.generate(9, 11, 12, 1), 1))
        .hasMessageContaining("shape of the training samples");
    assertThatThrownBy(() -> small().train(DATA.train().slice(0, 1), 1))
        .hasMessageContaining("at least 2");
    assertThatThrownBy(() -> small().train(Samples.of(new DMatrixRMaj(9, SHAPE.size())), 1))
        .hasMessageContaining("variance of the training samples");
    assertThatThrownBy(() -> small().withBlocks(0)).hasMessageContaining("blocks is 0");
    assertThatThrownBy(() -> small().withBudget(Duration.ZERO)).hasMessageContaining("budget");
    assertThatThrownBy(() -> NeumannNetwork.of(BLUR, NOISE).withLambda(1))
        .hasMessageContaining("has none");
    assertThatThrownBy(() -> small(Architecture.TNRD, BLUR, NOISE))
        .hasMessageContaining("FILTER_BANK");
    assertThatThrownBy(() -> small().withBatchSize(1_000_000_000).train(DATA.train(), 1))
        .hasMessageContaining("native memory");
    assertThatThrownBy(
            () ->
                small()
                    .train(DATA.train(), 1)
                    .apply(Samples.of(SimpleMatrix.wrap(OBSERVED.toMatrix()).scale(1e60))))
        .hasMessageContaining("units");
  }

  @Test
  void withoutPyTorchTheUserIsToldWhatToAdd() throws Exception {
    ModelFiles.write(small().train(DATA.train(), 1), folder.resolve("network.npz"));
    for (String missing : List.of("pytorch-.*", "pytorch-.*(linux|macosx|windows).*")) {
      String output =
          ChildJvm.run(
              List.of(),
              jar -> !jar.matches(".*" + missing + "jar"),
              WithoutPyTorch.class,
              folder.resolve("network.npz").toString());
      assertThat(
              output
                  .lines()
                  .filter(line -> line.contains("Add the dependency org.bytedeco:pytorch")))
          .hasSize(2);
    }
  }

  static final class WithoutPyTorch {
    public static void main(String[] arguments) {
      Samples images = Phantoms.generate(9, 12, 11, 1);
      Estimator saved = ModelFiles.read(Path.of(arguments[0]));
      NetworkTrainer trainer =
          NeumannNetwork.preconditioned(Identity.of(images.shape()), Noise.none());
      System.out.println(catchThrowable(() -> saved.apply(images)));
      System.out.println(catchThrowable(() -> trainer.train(images, 1)));
    }
  }
}
