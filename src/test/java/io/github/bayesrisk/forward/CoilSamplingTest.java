package io.github.bayesrisk.forward;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoilSamplingTest {
  private static Samples array(Shape shape, IntToDoubleFunction entry) {
    return Samples.of(matrix(1, Vectors.of(shape.size(), entry)), shape);
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "4, 6", "5, 7", "13, 14"})
  void itIsTheCentredOrthonormalTransformOfEachCoilsImage(int height, int width) {
    int pixels = height * width;
    double[] x = gaussian(1, 2 * pixels, 1).data;
    double[] s = gaussian(1, 6 * pixels, 2).data;
    double[] expected = new double[s.length];
    for (int k = 0; k < 3 * pixels; k++) {
      int down = k % pixels / width - height / 2;
      int across = k % width - width / 2;
      for (int j = 0; k % pixels % 3 != 1 && j < pixels; j++) {
        int at = 2 * (k / pixels * pixels + j);
        int y = j / width - height / 2;
        int z = j % width - width / 2;
        double size = Math.hypot(x[2 * j], x[2 * j + 1]) * Math.hypot(s[at], s[at + 1]);
        double phase =
            Math.atan2(x[2 * j + 1], x[2 * j])
                + Math.atan2(s[at + 1], s[at])
                - 2 * Math.PI * (down * y / (double) height + across * z / (double) width);
        expected[2 * k] += size * Math.cos(phase) / Math.sqrt(pixels);
        expected[2 * k + 1] += size * Math.sin(phase) / Math.sqrt(pixels);
      }
    }
    var mri =
        CoilSampling.of(
            array(Shape.of(height, width), i -> i % 3 == 1 ? 0 : 1),
            array(Shape.of(3, height, width, 2), i -> s[i]));
    Samples kSpace = mri.apply(array(Shape.of(height, width, 2), i -> x[i]));
    assertThat(kSpace.shape()).isEqualTo(Shape.of(3, height, width, 2));
    assertThat(kSpace.get(0)).containsExactly(expected, within(1e-12));
    assertThat(mri.sensitivities().get(0)).containsExactly(s);
    AdjointTest.check(mri, 1);
  }

  @Test
  void aSingleCoilTakesASpotInTheCentreToAFlatRealKSpace() {
    var mri = CoilSampling.of(array(Shape.of(5, 4), i -> 1));
    Samples spot = array(Shape.of(5, 4, 2), i -> i == 2 * (2 * 4 + 2) ? Math.sqrt(20) : 0);
    assertThat(mri.apply(spot).get(0))
        .containsExactly(Vectors.of(40, i -> 1 - i % 2), within(1e-14));
  }

  @Test
  void sensitivitiesAreEstimatedFromTheCentre() {
    // Two coils whose squares sum to 1, the second with a phase that turns across the image.
    Samples coils =
        array(
            Shape.of(2, 48, 41, 2),
            i -> {
              double share = 0.8 + 0.4 * Math.sin(2 * Math.PI * (i / 82 % 48) / 48);
              double phase = 0.5 * Math.cos(2 * Math.PI * (i / 2 % 41) / 41);
              return i < 48 * 82
                  ? Math.cos(share) * (1 - i % 2)
                  : Math.sin(share) * (i % 2 == 0 ? Math.cos(phase) : Math.sin(phase));
            });
    Samples mask = array(Shape.of(48, 41), i -> Math.abs(i % 41 - 20) < 10 || i % 41 < 3 ? 1 : 0);
    Samples image =
        array(Shape.of(48, 41, 2), i -> (1 - i % 2) * (1 + 0.2 * Math.sin(1.0 * i * i)));
    CoilSampling estimated =
        CoilSampling.estimatedFrom(mask, CoilSampling.of(mask, coils).apply(image));
    assertThat(estimated.mask().get(0)).containsExactly(mask.get(0));
    assertThat(estimated.sensitivities().get(0)).containsExactly(coils.get(0), within(0.03));
  }

  @Test
  void mistakesAreNamed() {
    Samples mask = array(Shape.of(8, 9), i -> i % 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(mask, array(Shape.of(3, 9, 8, 2), i -> 1)))
        .withMessageContaining("coils×8×9×2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(mask, array(Shape.of(3, 8, 9), i -> 1)))
        .withMessageContaining("complex");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.of(array(Shape.of(8, 9), i -> 0)))
        .withMessageContaining("frequencies in the mask");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CoilSampling.estimatedFrom(mask, array(Shape.of(2, 8, 9, 2), i -> 1)))
        .withMessageContaining("fully sampled");
  }
}
