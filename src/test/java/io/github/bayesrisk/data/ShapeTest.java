package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapeTest {
  @ParameterizedTest
  @CsvSource({"3, 32, 48", "1, 32, 48", "28, 28, 28", "9, 9, 5"})
  void threeAxesOfUnknownMeaningAreRefusedAndEachWayOutWorks(int a, int b, int c) {
    Samples samples = Samples.wrapPixels(new byte[a * b * c], Shape.of(a, b, c));
    for (Runnable operation :
        List.<Runnable>of(
            () -> GaussianBlur.of(samples.shape(), 3, 1).apply(samples),
            () -> Metrics.ssim(samples, samples),
            () -> ImageGrid.of("samples", samples),
            () -> samples.toImage(0))) {
      assertThatThrownBy(operation::run)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("channelsLast", "Shape.image", "Shape.volume");
    }
    for (Samples stated :
        List.of(
            samples.channelsLast(),
            samples.withShape(Shape.image(a, b, c)),
            samples.withShape(Shape.volume(a, b, c)))) {
      assertThat(GaussianBlur.of(stated.shape(), 3, 1).apply(stated).shape())
          .isEqualTo(stated.shape());
    }
  }

  @Test
  void upToFourChannelsNeedNoStatement() {
    assertThat(Shape.image(5, 6, 4))
        .isEqualTo(Shape.of(5, 6, 4))
        .hasSameHashCodeAs(Shape.of(5, 6, 4));
    assertThat(List.of(Shape.of(5, 6, 7), Shape.image(5, 6, 7), Shape.volume(5, 6, 7)))
        .doesNotHaveDuplicates();
  }

  @Test
  void spatialAxesAndChannels() {
    assertThat(Shape.of(9).spatialAxes()).containsExactly(9);
    assertThat(Shape.image(5, 6, 7).spatialAxes()).containsExactly(5, 6);
    assertThat(Shape.volume(5, 6, 3).spatialAxes()).containsExactly(5, 6, 3);
    assertThat(Shape.volume(5, 6, 3).channels()).isOne();
    assertThat(Shape.volume(5, 6, 3, 9).withSpatialAxes(1, 2, 3))
        .isEqualTo(Shape.volume(1, 2, 3, 9));
    assertThatThrownBy(() -> Shape.of(5, 6).withSpatialAxes(3))
        .hasMessageContaining("2 spatial axes");
    assertThatThrownBy(() -> Shape.volume(5, 6, 3).height()).hasMessageContaining("pages()");
    assertThatThrownBy(() -> Shape.of(2, 3, 4, 5).channels()).hasMessageContaining("Shape.volume");
  }

  @Test
  void aStatedShapeFitsAnUnstatedOneButNotAnotherStatement() {
    Shape.volume(5, 6, 7).requireFits("it", Shape.of(5, 6, 7));
    Shape.of(5, 6, 7).requireFits("it", Shape.image(5, 6, 7));
    assertThatThrownBy(() -> Shape.volume(5, 6, 7).requireFits("it", Shape.image(5, 6, 7)))
        .hasMessageContainingAll("5×6×7 (image)", "5×6×7 (volume)");
  }

  @Test
  void lengthsAndLayoutAreAllThereIsToSave() {
    for (Shape shape :
        List.of(
            Shape.of(3), Shape.image(2, 3, 9), Shape.volume(2, 3, 1), Shape.volume(2, 3, 4, 5))) {
      assertThat(Shape.of(shape.dimensions()).withLayout(shape.layout())).isEqualTo(shape);
    }
    assertThatThrownBy(() -> Shape.of(2, 3).withLayout(Shape.Layout.VOLUME))
        .hasMessageContaining("3 axes");
  }
}
