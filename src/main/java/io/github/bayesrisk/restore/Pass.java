package io.github.bayesrisk.restore;

/**
 * The settings of one pass of denoising. Lengths are in pixels and hold along every axis.
 *
 * @param kind how a group's map is found
 * @param side the length of a patch
 * @param step the distance between reference patches, each of which gathers one group
 * @param radius how far from a reference its group is sought
 * @param group the number of patches in a group
 * @param strength the multiple of the noise's variance that the map removes. Below 1 it makes up
 *     for a pilot that is smoother than the signal
 * @param sharpening patches are matched on the pilot minus this multiple of what it has removed.
 *     That cancels the noise left in it, which would otherwise bring together patches of like noise
 */
record Pass(
    Kind kind, int side, int step, int radius, int group, double strength, double sharpening) {
  /** How a group's map is found. */
  enum Kind {
    /** With no pilot: each patch is a combination of the group's noisy patches. */
    FIRST,
    /** The optimal map for the mean and covariance of the pilot's patches, in each channel. */
    EACH_CHANNEL,
    /** The same, with one patch spanning all channels. */
    ALL_CHANNELS
  }
}
