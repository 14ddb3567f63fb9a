package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.support.PerThread;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * The arithmetic of {@link CoilSampling}. Inside, images have their origin in the corner, as the
 * FFT wants it, and their real and imaginary parts in separate arrays, so that loops vectorise.
 */
final class CoilTransform {
  final int height;
  final int width;

  /** Positions in the centred mask. */
  final int[] sampled;

  /** Where each centred position lies after {@code ifftshift}. */
  private final int[] shifted;

  /** The sensitivities, as [coil][shifted position]. */
  private final double[][] real;

  private final double[][] imaginary;

  CoilTransform(int height, int width, int[] sampled, double[] sensitivities) {
    this.height = height;
    this.width = width;
    this.sampled = sampled;
    int pixels = height * width;
    shifted = IntStream.range(0, pixels).map(i -> shifted(i, height, width)).toArray();
    real = new double[sensitivities.length / 2 / pixels][pixels];
    imaginary = new double[real.length][pixels];
    for (int coil = 0; coil < real.length; coil++) {
      split(sensitivities, 2 * coil * pixels, real[coil], imaginary[coil]);
    }
  }

  /** Where a position of a centred grid lies after {@code ifftshift}. */
  static int shifted(int position, int height, int width) {
    return Math.floorMod(position / width - height / 2, height) * width
        + Math.floorMod(position % width - width / 2, width);
  }

  double[] sensitivities() {
    double[] values = new double[2 * real.length * shifted.length];
    for (int coil = 0; coil < real.length; coil++) {
      interleave(real[coil], imaginary[coil], values, 2 * coil * shifted.length);
    }
    return values;
  }

  private void split(double[] centred, int offset, double[] re, double[] im) {
    for (int i = 0; i < shifted.length; i++) {
      re[shifted[i]] = centred[offset + 2 * i];
      im[shifted[i]] = centred[offset + 2 * i + 1];
    }
  }

  private void interleave(double[] re, double[] im, double[] centred, int offset) {
    for (int i = 0; i < shifted.length; i++) {
      centred[offset + 2 * i] = re[shifted[i]];
      centred[offset + 2 * i + 1] = im[shifted[i]];
    }
  }

  ForwardOperator.Worker newWorker() {
    return new CoilWorker();
  }

  private final class CoilWorker implements ForwardOperator.Worker {
    private final int pixels = shifted.length;
    private final double scale = 1 / Math.sqrt(pixels);
    private final double[] imageReal = new double[pixels];
    private final double[] imageImaginary = new double[pixels];
    private final double[][] seenReal = new double[real.length][pixels];
    private final double[][] seenImaginary = new double[real.length][pixels];
    private final PerThread<Fourier> fouriers = new PerThread<>(() -> new Fourier(height, width));

    @Override
    public void apply(double[] signal, double[] observation) {
      split(signal, 0, imageReal, imageImaginary);
      forEachCoil(
          (fourier, coil) -> {
            double[] re = seenReal[coil];
            double[] im = seenImaginary[coil];
            multiply(real[coil], imaginary[coil], re, im);
            fourier.forward(re, im);
            int offset = 2 * coil * pixels;
            Arrays.fill(observation, offset, offset + 2 * pixels, 0);
            for (int i : sampled) {
              observation[offset + 2 * i] = scale * re[shifted[i]];
              observation[offset + 2 * i + 1] = scale * im[shifted[i]];
            }
          });
    }

    @Override
    public void adjoint(double[] observation, double[] signal) {
      forEachCoil(
          (fourier, coil) -> {
            double[] re = seenReal[coil];
            double[] im = seenImaginary[coil];
            Arrays.fill(re, 0);
            Arrays.fill(im, 0);
            int offset = 2 * coil * pixels;
            for (int i : sampled) {
              re[shifted[i]] = scale * observation[offset + 2 * i];
              im[shifted[i]] = scale * observation[offset + 2 * i + 1];
            }
            fourier.adjoint(re, im);
          });
      Arrays.fill(imageReal, 0);
      Arrays.fill(imageImaginary, 0);
      for (int coil = 0; coil < real.length; coil++) {
        addConjugateProduct(real[coil], imaginary[coil], seenReal[coil], seenImaginary[coil]);
      }
      interleave(imageReal, imageImaginary, signal, 0);
    }

    private void forEachCoil(ObjIntConsumer<Fourier> task) {
      Ranges.forEach(
          real.length,
          2 * pixels,
          (thread, first, end) -> {
            Fourier fourier = fouriers.get(thread);
            for (int coil = first; coil < end; coil++) {
              task.accept(fourier, coil);
            }
          });
    }

    private void multiply(double[] coilRe, double[] coilIm, double[] re, double[] im) {
      for (int i = 0; i < re.length; i++) {
        double productRe = coilRe[i] * imageReal[i] - coilIm[i] * imageImaginary[i];
        double productIm = coilRe[i] * imageImaginary[i] + coilIm[i] * imageReal[i];
        re[i] = productRe;
        im[i] = productIm;
      }
    }

    private void addConjugateProduct(double[] coilRe, double[] coilIm, double[] re, double[] im) {
      for (int i = 0; i < re.length; i++) {
        double productRe = coilRe[i] * re[i] + coilIm[i] * im[i];
        double productIm = coilRe[i] * im[i] - coilIm[i] * re[i];
        imageReal[i] += productRe;
        imageImaginary[i] += productIm;
      }
    }
  }
}
