package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import java.util.Objects;

/** A {@link Denoiser} on plain arrays. It neither keeps nor changes them. */
interface ArrayDenoiser {
  /** The image without its white noise, in a new array. Sigma is positive. */
  double[] denoise(double[] image, Shape shape, double sigma);

  /** The same as one of the many rounds of an {@link Alternation}, where speed counts for more. */
  default double[] denoiseInRound(double[] image, Shape shape, double sigma, boolean refining) {
    return denoise(image, shape, sigma);
  }

  /** The user's denoiser, with its results checked. */
  static ArrayDenoiser of(Denoiser denoiser) {
    Objects.requireNonNull(denoiser, "denoiser");
    return new ArrayDenoiser() {
      @Override
      public double[] denoise(double[] image, Shape shape, double sigma) {
        Samples result = denoiser.denoise(Samples.of(Matrices.rowView(image), shape), sigma);
        if (result.count() != 1) {
          throw Require.invalid("the denoiser returned %s, but must return one sample", result);
        }
        Expect.shape(shape, "the denoiser's result", result);
        return result.get(0);
      }

      @Override
      public String toString() {
        return "a denoiser of your own";
      }
    };
  }
}
