package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.Noise;

/**
 * What the work on one observation is given.
 *
 * @param noise as stated or measured
 * @param denoiser the library's or the user's
 * @param stepDone to be run after each of the problem's {@linkplain Problem#steps steps}
 */
record Context(Noise noise, ArrayDenoiser denoiser, Runnable stepDone) {
  /**
   * Raises negative intensities to zero, if the noise shows that the image is one of light. A
   * negative offset shows that its dark level lies below zero.
   */
  void keepPossible(double[] image) {
    if (noise.followsSignal() && noise.offset() >= 0) {
      for (int i = 0; i < image.length; i++) {
        image[i] = Math.max(0, image[i]);
      }
    }
  }
}
