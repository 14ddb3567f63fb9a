package io.github.bayesrisk.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankSweepTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachRankHasTheErrorOfItsOwnMap(boolean affine) {
    Samples.Split data = Phantoms.generate(3000, 10, 12, 1).split(0.01);
    var blur = GaussianBlur.of(data.train().shape(), 3, 1);
    BayesRisk linear = BayesRisk.inverse(Moments.of(data.train()), blur, Noise.white(0.05));
    BayesRisk problem = affine ? linear.affine() : linear;
    Samples observed = Noise.white(0.05).addTo(blur.apply(data.test()), 2);
    RankSweep sweep =
        RankSweep.of(problem, observed, data.test(), 120, 0, 3, 17, 3, 60)
            .with("one by one", problem::optimalMap);
    assertThat(sweep.ranks()).containsExactly(0, 3, 17, 60, 120);
    assertThat(sweep.heldOutErrors("optimal"))
        .containsExactly(sweep.heldOutErrors("one by one"), within(1e-9));
    assertThat(sweep.risks("optimal")).containsExactly(sweep.risks("one by one"), within(1e-9));
    assertThat(sweep.bestRank()).isEqualTo(60);
  }

  @Test
  void itsCsvHasEveryDigitAndKeepsNamesAsText() {
    Samples images = Phantoms.generate(40, 4, 4, 1);
    BayesRisk problem = BayesRisk.denoising(Moments.of(images), Noise.white(0.1));
    RankSweep sweep = RankSweep.of(problem, images, images, 1, 2).with("=1+1", problem::optimalMap);
    assertThat(sweep.toCsv()).startsWith("rank,optimal risk,optimal held-out,'=1+1 risk,");
    sweep.writeCsv(folder.resolve("sweep.csv"));
    assertThat(SampleFiles.read(folder.resolve("sweep.csv"), "=1+1 risk").column(0))
        .containsExactly(sweep.risks("=1+1"));
    assertThat(sweep.toMarkdown().lines()).hasSize(4);
  }

  @Test
  void aGridShowsGreyValuesAsTheyAre() {
    Samples grey = Samples.wrapPixels(new byte[] {(byte) 129}, Shape.of(1, 1));
    BufferedImage picture = ImageGrid.of("grey", grey).toImage();
    assertThat(picture.getRGB(picture.getWidth() - 30, picture.getHeight() / 2))
        .isEqualTo(0xFF818181);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ImageGrid.of("grey", grey).write(folder.resolve("grid.jpg")));
  }
}
