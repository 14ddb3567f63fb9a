package io.github.bayesrisk.restore;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.support.Parallel;

/**
 * What the work on one observation is given.
 *
 * @param noise as stated or measured
 * @param isLight whether the scene is known to be nowhere negative, whatever the noise
 * @param hasAlpha whether the last channel is no part of the scene
 * @param denoiser the library's or the user's
 * @param stepDone to be run after each of the problem's {@linkplain Problem#steps steps}
 */
record Context(
    Noise noise, boolean isLight, boolean hasAlpha, ArrayDenoiser denoiser, Runnable stepDone) {
  /** The same with other noise. */
  Context withNoise(Noise newNoise) {
    return new Context(newNoise, isLight, hasAlpha, denoiser, stepDone);
  }

  /** The same for a scene that is known to be nowhere below black. */
  Context ofLight() {
    return new Context(noise, true, hasAlpha, denoiser, stepDone);
  }

  /** The same for work that is a part of one step, and so reports no progress. */
  Context withinStep() {
    return new Context(noise, isLight, hasAlpha, denoiser, Parallel::stopIfInterrupted);
  }

  /**
   * Raises negative intensities to zero, if the image is known to be one of light, as photon noise
   * shows. A negative offset shows that its dark level lies below zero.
   */
  void keepPossible(double[] image, int channels) {
    for (int channel = 0; channel < channels; channel++) {
      Noise own = noise.ofChannel(channel);
      if (own.gain() > 0 ? own.offset() >= 0 : isLight) {
        for (int i = channel; i < image.length; i += channels) {
          image[i] = Math.max(0, image[i]);
        }
      }
    }
  }
}
