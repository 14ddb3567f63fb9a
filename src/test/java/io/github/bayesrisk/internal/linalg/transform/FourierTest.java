package io.github.bayesrisk.internal.linalg.transform;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;

import io.github.bayesrisk.internal.linalg.Vectors;
import org.jtransforms.fft.DoubleFFT_2D;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FourierTest {
  /** Every radix, primes on both sides of the limit, and too few lines to go together. */
  @ParameterizedTest
  @CsvSource({"16, 32", "15, 50", "49, 77", "181, 26", "13, 359", "37, 321", "3, 64", "270, 131"})
  void itAgreesWithJTransformsAndItsAdjointUndoesIt(int height, int width) {
    int size = height * width;
    double[] expected = gaussian(1, 2 * size, 1).data;
    double[] real = Vectors.of(size, i -> expected[2 * i]);
    double[] imaginary = Vectors.of(size, i -> expected[2 * i + 1]);
    double[] original = Vectors.of(size, i -> size * real[i]);
    var fourier = new Fourier(height, width);
    fourier.forward(real, imaginary);
    new DoubleFFT_2D(height, width).complexForward(expected);
    assertClose(matrix(1, real), matrix(1, Vectors.of(size, i -> expected[2 * i])), 1e-13);
    assertClose(matrix(1, imaginary), matrix(1, Vectors.of(size, i -> expected[2 * i + 1])), 1e-13);
    fourier.adjoint(real, imaginary);
    assertClose(matrix(1, real), matrix(1, original), 1e-13);
  }
}
