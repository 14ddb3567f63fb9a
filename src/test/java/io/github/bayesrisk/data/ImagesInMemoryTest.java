package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.bayesrisk.Moments;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Noise;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ImagesInMemoryTest {
  private static final float[][] ROWS = {{0, 0.2f, 0.4f}, {0.6f, 0.8f, 1}};
  private static final Samples MASKED = Samples.ofImage(new double[][] {{1, 2}, {Double.NaN, 4}});

  private static Samples computedFrom(Samples source) {
    return Noise.white(1e-9).addTo(source, 1);
  }

  private static Samples grey(int type, int... counts) {
    var image = new BufferedImage(counts.length, 1, type);
    image.getRaster().setPixels(0, 0, counts.length, 1, counts);
    return Samples.ofImage(image);
  }

  private static int[] countsOf(BufferedImage image) {
    return image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null);
  }

  @Test
  void anArrayIsOneImageAndComesBackAsItWent() {
    Samples image = Samples.ofImage(ROWS);
    assertThat(image.count()).isOne();
    assertThat(image.shape()).isEqualTo(Shape.of(2, 3));
    assertThat(image.toFloatArray(0)).isDeepEqualTo(ROWS);
    assertThat(image.scaled(2).toArray(0)[1][2]).isEqualTo(2);
  }

  @Test
  void aResultKeepsItsSourcesDepthAndScale() {
    Samples deep = grey(BufferedImage.TYPE_USHORT_GRAY, 0, 1, 257, 3200);
    assertThat(countsOf(computedFrom(deep).toImage(0))).containsExactly(0, 1, 257, 3200);
    assertThat(countsOf(computedFrom(deep.unscaled()).toImage(0))).containsExactly(0, 1, 257, 3200);
    assertThat(countsOf(computedFrom(deep.asVolume()).pages().scaled(2).toImage(0)))
        .containsExactly(0, 2, 514, 6400);
    assertThat(Math.round(computedFrom(deep).unscaled().get(0)[3])).isEqualTo(3200);
    Samples bytes = grey(BufferedImage.TYPE_BYTE_GRAY, 0, 129, 255);
    BufferedImage shown = computedFrom(bytes.unscaled()).toImage(0);
    assertThat(shown.getType()).isEqualTo(BufferedImage.TYPE_BYTE_GRAY);
    assertThat(countsOf(shown)).containsExactly(0, 129, 255);
  }

  @Test
  void plainNumbersUpTo255AreNotShownAsWhite() {
    Samples numbers = Samples.ofImage(new double[][] {{3, 129, 255}});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> numbers.toImage(0))
        .withMessageContaining("scaled(1 / 255.0)");
    assertThat(countsOf(numbers.scaled(1 / 255.0).toImage(0))).containsExactly(3, 129, 255);
  }

  @Test
  void colourHasAStandardType() {
    BufferedImage image = Samples.wrap(new float[] {1, 0.2f, 0}, Shape.image(1, 1, 3)).toImage(0);
    assertThat(image.getType()).isEqualTo(BufferedImage.TYPE_INT_RGB);
    assertThat(image.getRGB(0, 0)).isEqualTo(0xFFFF3300);
  }

  @Test
  void aMaskSurvivesRearranging() {
    Samples two = Samples.concat(List.of(MASKED.withNaNAs(3), MASKED));
    assertThat(two.slice(0, 1).hasNaN()).isFalse();
    for (Samples same :
        List.of(
            two.select(1),
            two.asVolume().pages().slice(1, 2),
            two.transposed().transposed().slice(1, 2),
            MASKED.scaled(2).scaled(0.5),
            MASKED.mapBatches(MASKED.shape(), (first, batch) -> batch))) {
      assertThat(same.hasNaN()).isTrue();
      assertThat(Arrays.toString(same.get(0))).isEqualTo("[1.0, 2.0, NaN, 4.0]");
    }
  }

  @Test
  void workThatTakesNoMaskRefusesItWithAWayOut() {
    for (Consumer<Samples> work :
        List.<Consumer<Samples>>of(
            Samples::toMatrix,
            Moments::of,
            Moments::stationary,
            samples -> Metrics.mse(samples, samples),
            ImagesInMemoryTest::computedFrom)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> work.accept(MASKED))
          .withMessageContaining("withNaNAs(0)");
      work.accept(MASKED.withNaNAs(0));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Samples.ofImage(new float[][] {{Float.NaN, Float.POSITIVE_INFINITY}}))
        .withMessageContaining("Infinity");
  }
}
