package io.github.bayesrisk.internal.linalg;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.jtransforms.fft.DoubleFFT_2D;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FourierTest {
  /** Every radix, primes on both sides of the limit, and too few lines to go together. */
  @ParameterizedTest
  @CsvSource({"16, 32", "15, 50", "49, 77", "181, 26", "13, 353", "3, 64", "270, 131"})
  void itAgreesWithJTransformsAndItsAdjointUndoesIt(int height, int width) {
    int size = height * width;
    double[] expected = gaussian(1, 2 * size, 1).data;
    double[] real = Vectors.of(size, i -> expected[2 * i]);
    double[] imaginary = Vectors.of(size, i -> expected[2 * i + 1]);
    double[] original = Vectors.of(size, i -> size * real[i]);
    var fourier = new Fourier(height, width);
    fourier.forward(real, imaginary);
    new DoubleFFT_2D(height, width).complexForward(expected);
    assertThat(real).containsExactly(Vectors.of(size, i -> expected[2 * i]), within(1e-10));
    assertThat(imaginary)
        .containsExactly(Vectors.of(size, i -> expected[2 * i + 1]), within(1e-10));
    fourier.adjoint(real, imaginary);
    assertThat(real).containsExactly(original, within(1e-13 * size));
  }
}
