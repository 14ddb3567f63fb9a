package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.TestMatrices;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;

class RelativesTest {
  private static int groups(Samples samples) {
    return Arrays.stream(Folds.groupsOf(samples)).max().orElseThrow() + 1;
  }

  private static List<Samples> nearCopies(Samples images) {
    return List.of(
        images.map(
            images.shape(),
            () -> (index, values, rounded) -> Arrays.setAll(rounded, j -> (float) values[j])),
        images.scaled(0.9),
        Noise.white(0.02).addTo(images, 2));
  }

  @Test
  void nearCopiesJoinTheirOriginals() {
    Samples images = Phantoms.generate(40, 24, 24, 1);
    for (Samples copies : nearCopies(images)) {
      assertThat(Folds.groupsOf(Samples.concat(List.of(images, copies))))
          .isEqualTo(IntStream.range(0, 80).map(i -> i % 40).toArray());
    }
  }

  @Test
  void rowsOfOneCategoryAreNoCopies() {
    DMatrixRMaj table = TestMatrices.gaussian(60, 15, 1);
    for (int i = 0; i < 60; i++) {
      for (int level = 0; level < 12; level++) {
        table.set(i, level, i % 12 == level ? 1 : 0);
      }
    }
    assertThat(groups(Samples.of(table))).isEqualTo(60);
  }

  @Property(tries = 30, seed = "1")
  void independentSamplesStayApartInAnyDimension(
      @ForAll @IntRange(min = 10, max = 200) int count,
      @ForAll @IntRange(min = 1, max = 30) int rank,
      @ForAll long seed) {
    assertThat(
            groups(
                Samples.of(
                    TestMatrices.times(
                        TestMatrices.gaussian(count, rank, seed),
                        TestMatrices.gaussian(rank, 300, 5)))))
        .isEqualTo(count);
  }

  @Test
  void nearCopiesOfScansChangeNeitherTheEstimateNorItsStatedError() {
    Path file = TestData.real("medmnist/breastmnist.npz");
    Samples train = SampleFiles.read(file, "train_images");
    assertThat(groups(train)).isEqualTo(train.count());
    Samples originals = train.slice(0, 40);
    Samples test = SampleFiles.read(file, "test_images");
    var blur = GaussianBlur.of(train.shape(), 5, 1.5);
    Noise noise = Noise.white(0.05);
    Samples observed = noise.addTo(blur.apply(test), 1);
    double alone =
        Metrics.psnr(test, BayesRisk.inverse(originals, blur, noise).posterior().apply(observed))
            .mean();
    for (Samples copies : nearCopies(originals)) {
      BayesRisk problem =
          BayesRisk.inverse(Samples.concat(List.of(originals, copies)), blur, noise);
      Samples estimates = problem.posterior().apply(observed);
      assertThat(Metrics.psnr(test, estimates).mean()).isCloseTo(alone, within(0.1));
      assertThat(Metrics.squaredError(test, estimates).mean() / problem.heldOutRisk())
          .isBetween(1 / 1.5, 1.5);
    }
  }
}
