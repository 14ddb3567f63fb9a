package io.github.bayesrisk.eval;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ImageGridTest {
  private static Samples counting(Shape shape) {
    byte[] values = new byte[shape.size()];
    IntStream.range(0, values.length).forEach(i -> values[i] = (byte) (i + 1));
    return Samples.wrapPixels(values, shape);
  }

  /** The blue levels in reading order. */
  private static int[] levels(BufferedImage image) {
    int width = image.getWidth();
    return Arrays.stream(image.getRGB(0, 0, width, image.getHeight(), null, 0, width))
        .map(argb -> argb & 0xFF)
        .toArray();
  }

  /** The values are NumPy's v[1], v[:, 1] and v[:, :, 2] of arange(1, 25).reshape(2, 3, 4). */
  @Test
  void aVolumeIsShownByItsCentralSlices() {
    Samples volume = counting(Shape.volume(2, 3, 4));
    List<Panel> panels = Panel.of(volume.shape());
    assertThat(levels(panels.get(0).toImage(volume, 0, 1)))
        .isEqualTo(IntStream.rangeClosed(13, 24).toArray());
    assertThat(levels(panels.get(1).toImage(volume, 0, 1)))
        .containsExactly(5, 6, 7, 8, 17, 18, 19, 20);
    assertThat(levels(panels.get(2).toImage(volume, 0, 1))).containsExactly(3, 7, 11, 15, 19, 23);

    BufferedImage grid =
        ImageGrid.of("", volume).withRow("", volume.withShape(Shape.of(2, 3, 4))).toImage();
    assertThat(Arrays.stream(levels(grid)).distinct())
        .containsExactlyInAnyOrder(
            255, 3, 5, 6, 7, 8, 11, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24);
  }

  @Test
  void colourStaysColourAndManyBandsShowTheirMean() {
    Samples colour = counting(Shape.of(1, 1, 3));
    assertThat(Panel.of(colour.shape()).get(0).toImage(colour.unscaled(), 0, 1).getRGB(0, 0))
        .isEqualTo(0xFF010203);
    Samples bands = counting(Shape.image(1, 2, 5));
    assertThat(levels(Panel.of(bands.shape()).get(0).toImage(bands, 0, 1))).containsExactly(3, 8);
  }
}
