package io.github.bayesrisk.neural;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.NeedsPyTorch;
import io.github.bayesrisk.TestScenes;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.network.Crops;
import io.github.bayesrisk.internal.network.Shifts;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsPyTorch
class AnySizeTest {
  private static final Samples LARGE = Phantoms.generate(8, 100, 104, 1);
  private static final Noise NOISE = Noise.white(0.1);

  @TempDir Path folder;

  private static double error(Samples truth, Samples estimates) {
    return Metrics.mse(truth, estimates).mean();
  }

  private TrainedNetwork reloaded(TrainedNetwork network) {
    ModelFiles.write(network, folder.resolve("network.npz"));
    return ModelFiles.read(folder.resolve("network.npz"), TrainedNetwork.class);
  }

  private static NetworkTrainer small(NetworkTrainer trainer) {
    return trainer
        .withRegulariser(Regulariser.CNN, 12, 1)
        .withBatchSize(4)
        .withSteps(100)
        .withLearningRate(0.01);
  }

  @Test
  void aNetworkFromCropsBeatsTheClosedFormAtAnotherSize() {
    TrainedNetwork network =
        small(NeumannNetwork.fromOptimum(GaussianBlur.of(LARGE.shape(), 3, 1), NOISE))
            .train(LARGE, 1);
    Samples other = Phantoms.generate(2, 131, 90, 2);
    var blur = GaussianBlur.of(other.shape(), 3, 1);
    Samples observed = NOISE.addTo(blur.apply(other), 3);
    Samples closedForm =
        BayesRisk.inverse(Moments.stationary(LARGE, other.shape()), blur, NOISE)
            .affine()
            .estimate(observed);
    Samples estimates = network.withOperator(blur).apply(observed);
    assertThat(error(other, estimates)).isLessThan(0.9 * error(other, closedForm));
    for (TrainedNetwork same :
        List.of(reloaded(network).withOperator(blur), reloaded(network.withOperator(blur)))) {
      assertClose(same.apply(observed).toMatrix(), estimates.toMatrix(), 1e-5);
    }
    assertThatThrownBy(() -> network.withOperator(Identity.of(Shape.of(8, 8, 3))))
        .hasMessageContaining("channels");
    assertThatThrownBy(() -> network.denoise(other, 0.1))
        .hasMessageContaining("NetworkTrainer.denoiser");
  }

  @Test
  void aDenoiserServesRestorationAtAnySizeScaleAndChannels() {
    TrainedNetwork network =
        reloaded(small(NetworkTrainer.denoiser(LARGE.shape(), 0.05, 0.2)).train(LARGE, 1));
    Samples clean = TestScenes.scene(Shape.of(61, 75, 3));
    Samples noisy = NOISE.addTo(clean, 1);
    Samples denoised = Restoration.denoising().withNoise(NOISE).withDenoiser(network).apply(noisy);
    assertThat(error(clean, denoised)).isLessThan(0.5 * error(clean, noisy));
    assertThat(error(clean, network.apply(noisy))).isLessThan(0.5 * error(clean, noisy));
    // As values from 1,000 to 1,255.
    Samples counts = noisy.rescaled(-1000 / 255.0, -999 / 255.0);
    assertClose(
        network.denoise(counts, 25.5).rescaled(1000, 1255).toMatrix(), denoised.toMatrix(), 1e-5);
    assertThatThrownBy(() -> network.withOperator(Identity.of(LARGE.shape())))
        .hasMessageContaining("withDenoiser");
    assertThatThrownBy(() -> NetworkTrainer.denoiser(LARGE.shape(), 0.2, 0.1))
        .hasMessageContaining("leastSigma");
  }

  @Test
  void tilesGiveWhatTheWholeImageGives() {
    PyTorch.require();
    Tensors.run(
        () -> {
          Tensor image = Tensors.of(gaussian(300, 530, 1)).view(1, 1, 300, 530);
          Tensor kernel = Tensors.of(gaussian(5, 5, 2)).view(1, 1, 5, 5);
          UnaryOperator<Tensor> filter =
              x -> torch.conv2d(torch.constant_pad_nd(x, 2, 2, 2, 2), kernel);
          assertClose(
              Tensors.toMatrix(
                  FoldedImages.inTiles(List.of(image), 2, tile -> filter.apply(tile.get(0)))
                      .view(300, 530)),
              Tensors.toMatrix(filter.apply(image).view(300, 530)),
              1e-6);
        });
  }

  @Test
  void onlyAnOperatorThatActsAlikeEverywhereHasACrop() {
    Shape shape = Shape.of(200, 300, 3);
    assertThat(
            Crops.operatorFor(Downsampling.afterBlur(GaussianBlur.of(shape, 5, 1), 5))
                .orElseThrow()
                .outputShape())
        .isEqualTo(Shape.of(10, 10, 3));
    assertThat(
            Crops.operatorFor(GaussianBlur.of(shape, 41, 9).withPadding(Padding.VALID))
                .orElseThrow()
                .outputShape())
        .isEqualTo(Shape.of(40, 40, 3));
    assertThat(Crops.operatorFor(Inpainting.centralBox(shape, 9, 9))).isEmpty();
    assertThat(Crops.operatorFor(Identity.of(Shape.of(64, 64)))).isEmpty();
  }

  @Test
  void imagesAreShiftedOnlyIfTheyHaveNoBackground() {
    assertThat(Shifts.suit(Samples.of(gaussian(50, 256, 1), Shape.of(16, 16)))).isTrue();
    Samples framed =
        Inpainting.centralBox(Shape.of(16, 16), 4, 4).apply(Samples.of(gaussian(50, 256, 1)));
    assertThat(Shifts.suit(framed)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 60})
  void theFactorsOnAnErrorAreThoseOfFitsWithoutTheSample(int count) {
    Samples samples = Samples.of(gaussian(count, 20, 1));
    var operator = MatrixOperator.of(gaussian(8, 20, 2));
    Moments prior = Moments.of(Moments.of(samples).mean(), CommonOps_DDRM.identity(20));
    BayesRisk problem = BayesRisk.inverse(Moments.of(samples).blend(prior, 0.5), operator, NOISE);
    Samples first = samples.slice(0, 1);
    DMatrixRMaj without = Moments.of(samples).blend(prior, 0.5).secondMoment();
    Matrices.addOuterProduct(without, -0.5 / count, first.get(0));
    Samples observed = operator.apply(first);
    double ratio =
        error(
                first,
                BayesRisk.inverse(Moments.of(new double[20], without), operator, NOISE)
                    .estimate(observed))
            / error(first, problem.estimate(observed));
    assertThat(LeftOutExamples.errorFactors(Contents.of(problem), samples)[0])
        .isCloseTo(Math.sqrt(ratio), within(1e-5));
  }
}
