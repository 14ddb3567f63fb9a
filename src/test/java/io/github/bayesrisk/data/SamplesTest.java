package io.github.bayesrisk.data;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplesTest {
  private final Samples five = Samples.of(matrix(5, 0, 10, 1, 11, 2, 12, 3, 13, 4, 14));

  @Test
  void everySourceGivesTheSameRowsAndIsCopied() {
    double[][] rows = {{1, 2, 3}, {4, 5, 6}};
    var dense = new DMatrixRMaj(rows);
    List<Samples> all =
        List.of(
            Samples.of(rows),
            Samples.of(dense),
            Samples.of(new SimpleMatrix(rows)),
            Samples.of(new float[][] {{1, 2, 3}, {4, 5, 6}}));
    rows[0][0] = 9;
    dense.zero();
    all.forEach(samples -> assertClose(samples.toMatrix(), matrix(2, 1, 2, 3, 4, 5, 6), 0));
  }

  @Test
  void aValueThatIsNotFiniteIsRefusedWithItsPlace() {
    var matrix = new DMatrixRMaj(40, 30);
    matrix.set(17, 4, Double.NaN);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Samples.of(matrix))
        .withMessageStartingWith("sample 17 is NaN at position 4");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Samples.of(new float[][] {{1, 2}, {3, Float.NEGATIVE_INFINITY}}))
        .withMessageStartingWith("sample 1 is -Infinity at position 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> five.map(Shape.of(1), () -> (index, in, out) -> out[0] = 1 / (in[0] - 3)))
        .withMessageStartingWith("sample 3 is Infinity");
  }

  @Test
  void wrongShapesAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Samples.of(new double[][] {{1, 2}, {3}}))
        .withMessage("row 1 has 1 values, but row 0 has 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Samples.of(new DMatrixRMaj(784, 10), Shape.of(28, 28)))
        .withMessageContaining("a sample is a row");
    assertThatIllegalArgumentException().isThrownBy(() -> Shape.of(65_536, 65_536));
    assertThatIllegalArgumentException().isThrownBy(() -> Shape.of(-2, -2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> five.slice(2, 6))
        .withMessageContaining("0 to 5");
  }

  @Test
  void slicesSplitsAndSelectionsCrossBlocks() {
    Samples joined =
        Samples.concat(
            List.of(five.slice(3, 5), five.slice(0, 0), Samples.of(new float[][] {{7, 8}}), five));
    assertClose(joined.slice(1, 4).toMatrix(), matrix(3, 4, 14, 7, 8, 0, 10), 0);
    assertClose(joined.select(7, 2, 2).toMatrix(), matrix(3, 4, 14, 7, 8, 7, 8), 0);
    assertClose(five.split(0.6).test().toMatrix(), matrix(2, 3, 13, 4, 14), 0);
    assertThat(five.withColumnNames(List.of("a", "B")).columns("b").get(2)).containsExactly(12);
  }

  @Property(seed = "1")
  void shufflingPermutesPairsAlike(@ForAll long seed) {
    Samples named = five.withColumnNames(List.of("x", "y"));
    double[] x = named.columns("x").shuffle(seed).toMatrix().data;
    assertThat(x).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
    assertThat(named.columns("y").shuffle(seed).toMatrix().data)
        .isEqualTo(Arrays.stream(x).map(value -> value + 10).toArray());
  }

  @Test
  void pixelsAreScaledAndSaySo() {
    Samples pixels = Samples.wrapPixels(new byte[] {0, (byte) 129, (byte) 255, 1}, Shape.of(2, 2));
    assertThat(pixels.get(0)).containsExactly(0, 129 / 255.0, 1, 1 / 255.0);
    assertThat(pixels.unscaled().get(0)).containsExactly(0, 129, 255, 1);
    assertThat(pixels).hasToString("1 sample of 2×2, 8-bit pixels scaled to [0, 1]");
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        BufferedImage.TYPE_INT_RGB,
        BufferedImage.TYPE_INT_BGR,
        BufferedImage.TYPE_3BYTE_BGR,
        BufferedImage.TYPE_INT_ARGB,
        BufferedImage.TYPE_USHORT_565_RGB
      })
  void imagesOfEveryLayoutGiveRedGreenBlue(int type) {
    var image = new BufferedImage(2, 1, type);
    image.setRGB(0, 0, 0xFFFF0000);
    image.setRGB(1, 0, 0xFF00FFFF);
    Samples samples = Samples.ofImages(List.of(image));
    assertThat(samples.shape()).isEqualTo(Shape.of(1, 2, 3));
    assertThat(samples.get(0)).containsExactly(1, 0, 0, 0, 1, 1);
  }
}
