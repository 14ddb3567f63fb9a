package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Samples;

/**
 * Removes white noise from one image or volume. It is all that {@link Restoration} knows of what
 * images look like, so a better one improves every problem.
 */
@FunctionalInterface
public interface Denoiser {
  /**
   * Estimates the clean image. Calls for different images may come from several threads at once.
   *
   * @param image one sample, which may be a piece of a large image
   * @param sigma the noise's standard deviation: positive, and on the scale of the image's values
   * @return one sample of the same shape
   */
  Samples denoise(Samples image, double sigma);
}
