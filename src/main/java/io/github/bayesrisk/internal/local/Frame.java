package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.support.Grid;

/**
 * One signal, image or volume on its way through the stages, channels last and in the {@link Units}
 * of the maps. Floats halve the memory of a large image, and a correction needs no more digits.
 *
 * @param grid the pixels of the target
 * @param estimate the best answer so far, which each stage corrects in place
 * @param evidence what the observation says of each pixel
 * @param observation as it was given, if a {@link Consistency} needs it, and otherwise empty
 * @param truth empty, except in training
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Frame(Grid grid, float[] estimate, float[] evidence, double[] observation, float[] truth) {
  /** A frame that can be corrected apart from this one. */
  Frame copy() {
    // Evidence changes only where it is worked out from the observation.
    float[] own = observation.length == 0 ? evidence : evidence.clone();
    return new Frame(grid, estimate.clone(), own, observation, truth);
  }

  /** The truth less the estimate, at one value. */
  double error(int index) {
    return truth[index] - estimate[index];
  }

  double squaredError() {
    double sum = 0;
    for (int i = 0; i < truth.length; i++) {
      sum += error(i) * error(i);
    }
    return sum;
  }
}
