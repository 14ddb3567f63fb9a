package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.io.arrays.NpzArchive;
import io.github.bayesrisk.internal.io.models.ModelArchive;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelFilesTest {
  private final Samples images = Phantoms.generate(300, 12, 10, 1);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 40})
  void aReloadedMapGivesIdenticalOutput(int rank) {
    LowRankMap map =
        BayesRisk.denoising(Moments.of(images), Noise.white(0.1)).affine().optimalMap(rank);
    ModelFiles.write(map, folder.resolve("map.npz"));
    Estimator reloaded = ModelFiles.read(folder.resolve("map.npz"));
    assertThat(reloaded.apply(images).toMatrix().data).isEqualTo(map.apply(images).toMatrix().data);
    assertThat(reloaded).hasToString(map.toString());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20, 200})
  void reloadedMomentsMergeAsTheOriginalsDo(int count) {
    Samples far = Samples.of(SimpleMatrix.wrap(images.toMatrix()).plus(1e9));
    Moments rest = Moments.of(far.slice(count, 300));
    for (Moments moments :
        List.of(Moments.of(far.slice(0, count)), Moments.sketch(far.slice(0, count), 5, 1))) {
      ModelFiles.write(moments, folder.resolve("moments.npz"));
      Moments reloaded = ModelFiles.read(folder.resolve("moments.npz"), Moments.class);
      assertThat(reloaded.mean()).isEqualTo(moments.mean());
      // A root is saved in another basis, which costs a few roundings.
      assertClose(reloaded.covariance(), moments.covariance(), 1e-14);
      assertThat(reloaded.keptEnergy()).isCloseTo(moments.keptEnergy(), within(1e-14));
      assertClose(reloaded.merge(rest).covariance(), moments.merge(rest).covariance(), 1e-14);
    }
  }

  @Test
  void filesOfVersionOneStillOpen() {
    LowRankMap map = ModelFiles.read(TestData.resource("models/map-v1.npz"), LowRankMap.class);
    // Encoder [1, 2, 3], decoder [4, 5]ᵀ, bias [0.5, -0.5].
    assertThat(map.apply(new double[] {1, 1, 1})).containsExactly(24.5, 29.5);
    assertThat(map).hasToString("rank-1 affine map from 1×3 to 2, a version 1 map");
    // Of the samples (0, 0), (2, 4) and, in the second file, each of them twice.
    for (String name : List.of("moments-root-v1.npz", "moments-dense-v1.npz")) {
      Moments moments = ModelFiles.read(TestData.resource("models/" + name), Moments.class);
      assertThat(moments.mean()).containsExactly(1, 2);
      assertClose(moments.covariance(), matrix(2, 1, 2, 2, 4), 1e-15);
      assertThat(moments.count()).isEqualTo(name.contains("root") ? 2 : 4);
    }
  }

  /** Each is of the samples (0, 0), (2, 4), (0, 4) and (2, 0), whose variances are 1 and 4. */
  @Test
  void filesOfVersionTwoStillOpen() {
    Moments moments = ModelFiles.read(TestData.resource("models/moments-v2.npz"), Moments.class);
    assertThat(moments.columnNames()).containsExactly("a", "b");
    // Half of it is stationary: the mean 1.5, and variances of 2.5 and 3 at the two frequencies.
    assertThat(moments.mean()).containsExactly(1.25, 1.75);
    assertClose(moments.secondMoment(), matrix(2, 3.5, 2, 2, 6.5), 1e-14);
    // With unit noise the gains are 1/2 and 4/5.
    Samples observed = Samples.of(matrix(1, 7, 3)).withColumnNames(List.of("b", "a"));
    for (String name : List.of("map", "posterior", "intervals", "mixture")) {
      Estimator model = ModelFiles.read(TestData.resource("models/" + name + "-v2.npz"));
      assertThat(model.apply(observed).get(0))
          .as(name)
          .containsExactly(new double[] {2, 6}, within(1e-13));
    }
  }

  /** Of the same samples. A posterior of either version has error bars, also for a sum. */
  @Test
  void posteriorsOfVersionsTwoAndThreeStateTheirErrors() {
    Samples observed = Samples.of(matrix(1, 3, 7));
    for (String version : List.of("v2", "v3")) {
      Posterior posterior =
          ModelFiles.read(
              TestData.resource("models/posterior-" + version + ".npz"), Posterior.class);
      assertThat(posterior.apply(observed).get(0))
          .containsExactly(new double[] {2, 6}, within(1e-13));
      // The two values are independent, so the variance of their sum is the sum of theirs.
      double[] bars = posterior.errorBars(observed).get(0);
      assertThat(posterior.errorBars(observed, MatrixOperator.of(matrix(1, 1, 1))).get(0)[0])
          .isCloseTo(Math.hypot(bars[0], bars[1]), within(1e-12));
    }
  }

  @Test
  void otherVersionsKindsAndFilesAreRefused() {
    Path path = folder.resolve("model.npz");
    new ModelArchive.Builder("low_rank_map").integer("format_version", 4).write(path);
    assertThatThrownBy(() -> ModelFiles.read(path))
        .hasMessageContainingAll("version is 4", "upgrade");
    new ModelArchive.Builder("forest").write(path);
    assertThatThrownBy(() -> ModelFiles.read(path)).hasMessageContaining("kind 'forest'");
    SampleFiles.write(images, path);
    assertThatThrownBy(() -> ModelFiles.read(path)).hasMessageContaining("not a bayesrisk model");
    ModelFiles.write(Moments.of(images), path);
    assertThatThrownBy(() -> ModelFiles.read(path))
        .hasMessageContaining("ModelFiles.read(path, Moments.class)");
  }

  @Test
  void anArrayWhoseSizeWasDamagedToZeroIsRefused() throws IOException {
    String whole =
        Files.readString(
            TestData.resource("models/network-tnrd-v1.npz"), StandardCharsets.ISO_8859_1);
    Path path =
        Files.writeString(
            folder.resolve("model.npz"),
            whole.replace("(2, 33)", "(0, 33)"),
            StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> ModelFiles.read(path)).hasMessageContaining("damaged");
  }

  @Test
  void aFailedWriteLeavesTheOldFileWholeAndNothingElse() throws IOException {
    Path path = Files.writeString(folder.resolve("model.npz"), "old");
    assertThatThrownBy(
            () ->
                NpzArchive.write(
                    path,
                    Map.of(
                        "a",
                        out -> {
                          out.write(new byte[1 << 20]);
                          throw new IOException("No space left on device");
                        }),
                    false))
        .hasMessageContaining("No space left");
    assertThat(path).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("model.npz");
  }
}
