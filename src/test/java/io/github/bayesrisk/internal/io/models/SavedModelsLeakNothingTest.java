package io.github.bayesrisk.internal.io.models;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two sets of samples with one mean and covariance must give the same files, so neither is in them.
 */
class SavedModelsLeakNothingTest {
  private static final Shape SHAPE = Shape.of(7, 6);
  private static final ForwardOperator BLUR = GaussianBlur.of(SHAPE, 3, 1);
  private static final Noise NOISE = Noise.white(0.05);

  /** A posterior keeps a few numbers of its samples, however many those are. */
  private static final String HELD_OUT = "held_out_signal_error";

  @TempDir Path folder;

  /** A reflection of the samples' order that keeps their mean. */
  private static Samples mixed(Samples samples) {
    SimpleMatrix normal = SimpleMatrix.wrap(gaussian(samples.count(), 1, 5));
    normal = normal.minus(normal.elementSum() / samples.count());
    SimpleMatrix reflection =
        SimpleMatrix.identity(samples.count())
            .plus(-2 / normal.dot(normal), normal.mult(normal.transpose()));
    return Samples.of(times(reflection.getDDRM(), samples.toMatrix()), SHAPE);
  }

  private static void save(String kind, Samples samples, Path path) {
    Moments moments = Moments.of(samples);
    switch (kind) {
      case "moments" -> ModelFiles.write(moments, path);
      case "merged" ->
          ModelFiles.write(moments.merge(Moments.of(Samples.of(gaussian(3, 42, 9)))), path);
      case "blend" -> ModelFiles.write(moments.blend(Moments.stationary(samples), 0.5), path);
      case "shrunk" -> ModelFiles.write(Moments.oas(samples), path);
      case "map" ->
          ModelFiles.write(BayesRisk.inverse(moments, BLUR, NOISE).affine().optimalMap(), path);
      case "denoiser" -> ModelFiles.write(BayesRisk.denoising(moments, NOISE).optimalMap(), path);
      default ->
          ModelFiles.write(BayesRisk.inverse(moments, BLUR, NOISE).affine().posterior(), path);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"moments", "merged", "blend", "shrunk", "map", "denoiser", "posterior"})
  void filesDependOnlyOnTheMeanAndCovariance(String kind) throws IOException {
    Samples samples = Samples.of(gaussian(12, 42, 1), SHAPE);
    save(kind, samples, folder.resolve("first.npz"));
    save(kind, mixed(samples), folder.resolve("second.npz"));
    var first = new ModelArchive(folder.resolve("first.npz"));
    var second = new ModelArchive(folder.resolve("second.npz"));
    int compared = 0;
    for (String name :
        List.of("mean", "covariance_root", "spectrum", "diagonal", "encoder", "decoder", "bias")) {
      if (first.has(name)) {
        assertClose(second.matrix(name), first.matrix(name), 1e-8);
        compared++;
      }
    }
    assertThat(compared).isGreaterThanOrEqualTo(3);
    assertThat(first.has(HELD_OUT) ? first.matrix(HELD_OUT).getNumElements() : 1).isOne();
    assertThat(first.has("error_scale") ? first.matrix("error_scale").getNumElements() : 0)
        .isLessThan(10);
  }

  @Test
  void noComponentOfAMixtureIsASingleSample() {
    DMatrixRMaj rows = gaussian(40, 5, 1);
    Arrays.fill(rows.data, 0, 5, 100);
    assertThat(MixturePrior.fit(Samples.of(rows), 8, 1).components())
        .allMatch(component -> component.count() >= 3);
  }
}
