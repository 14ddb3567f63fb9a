package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the advice of one refusal after another, as a user would. */
class WaysOutTest {
  @TempDir Path folder;

  @Test
  void imagesOfTwoOrientationsBecomeExamplesOfOneShape() {
    byte[] values = {0, 1, 2, 3, 4, 5, 6, 7};
    SampleFiles.write(Samples.wrapPixels(values, Shape.of(2, 4)), folder.resolve("a.png"));
    SampleFiles.write(Samples.wrapPixels(values, Shape.of(4, 2)), folder.resolve("b.tif"));
    assertThatThrownBy(() -> SampleFiles.read(folder)).hasMessageContaining("readCropped");
    Samples middles = SampleFiles.readCropped(folder).unscaled();
    assertThat(middles.shape()).isEqualTo(Shape.of(2, 2));
    assertThat(middles.toMatrix().data).containsExactly(1, 2, 5, 6, 2, 3, 4, 5);
  }

  @Test
  void examplesServeAnImageOfAnotherSize() {
    Samples examples = Phantoms.generate(5, 8, 10, 1);
    Samples photo = Phantoms.generate(1, 12, 9, 2);
    Noise noise = Noise.white(0.1);
    assertThatThrownBy(() -> BayesRisk.denoising(examples, noise).posterior().apply(photo))
        .hasMessageContaining("an operator for that size");
    assertClose(
        BayesRisk.inverse(examples, Identity.of(photo.shape()), noise).estimate(photo).toMatrix(),
        BayesRisk.denoising(Moments.stationary(examples, photo.shape()), noise)
            .affine()
            .estimate(photo)
            .toMatrix(),
        1e-12);
  }

  @Test
  void aDimStackOfSixteenBitsIsNotDrawnBlack() {
    SampleFiles.write16Bit(
        Samples.of(new double[][] {{0.01}}).withShape(Shape.of(1, 1)), folder.resolve("dim.tif"));
    Samples dim = SampleFiles.read(folder.resolve("dim.tif"));
    var picture = ImageGrid.of("dim", dim).withRow("a fifth", dim.scaled(0.2)).toImage();
    assertThat(picture.getRGB(picture.getWidth() - 30, 30)).isEqualTo(0xFFFFFFFF);
    assertThat(picture.getRGB(picture.getWidth() - 30, picture.getHeight() - 30))
        .isEqualTo(0xFF333333);
  }

  @Test
  void columnsAreLeftOutOneByOneAndTablesJoinedOnTheRowsThatBothHave() throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("x.csv"),
            "lot,line,shift,heat\na,north,day,1.5\nb,south,day,7\nc,south,night,2\n");
    Path results = Files.writeString(folder.resolve("y.csv"), "lot,yield\nc,30.5\nz,1\na,10\n");
    TableFormat format = TableFormat.auto().withRowLabels("lot");
    assertThatThrownBy(() -> SampleFiles.read(settings, format.withoutColumns("line")))
        .hasMessageContaining("withoutColumns(\"shift\")");
    Samples x =
        SampleFiles.read(
            settings, format.withoutColumns("line").withoutColumns("shift").withAllColumns());
    Samples y = SampleFiles.read(results, format);
    assertThatThrownBy(() -> x.pairedWith(y)).hasMessageContaining("joinedWith");
    Samples.Pairs pairs = x.joinedWith(y);
    assertThat(pairs.inputs().beside(pairs.targets()).toMatrix().data)
        .containsExactly(1.5, 10, 2, 30.5);
  }
}
