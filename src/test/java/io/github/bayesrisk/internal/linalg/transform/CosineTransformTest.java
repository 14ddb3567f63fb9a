package io.github.bayesrisk.internal.linalg.transform;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CosineTransformTest {
  @ParameterizedTest
  @CsvSource({"1, 1, 1", "5, 4, 3", "64, 67, 2", "701, 3, 1", "2, 1024, 1"})
  void isTheDefinitionAndItsInverseUndoesIt(int height, int width, int channels) {
    DMatrixRMaj images = gaussian(2, height * width * channels, 1);
    var transform = new CosineTransform(new int[] {height, width}, channels);
    DMatrixRMaj coefficients = transform.forward(images.copy());
    for (int at = 0; at < images.numCols; at += 1 + images.numCols / 23) {
      double expected = 0;
      for (int pixel = 0; pixel < height * width; pixel++) {
        expected +=
            images.get(1, pixel * channels + at % channels)
                * basis(at / channels / width, pixel / width, height)
                * basis(at / channels % width, pixel % width, width);
      }
      assertThat(coefficients.get(1, at)).isCloseTo(expected, within(1e-11));
    }
    assertClose(transform.inverse(coefficients), images, 1e-12);
  }

  private static double basis(int frequency, int position, int length) {
    return Math.sqrt((frequency == 0 ? 1.0 : 2.0) / length)
        * Math.cos(Math.PI * frequency * (position + 0.5) / length);
  }
}
