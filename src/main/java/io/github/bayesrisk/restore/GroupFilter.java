package io.github.bayesrisk.restore;

import java.util.Arrays;

/**
 * Estimates the noise in the groups of one tile, all side by side, for one thread. The noise has
 * variance 1.
 *
 * <p>Let the rows of Y be a group's patches less their mean. With a pilot whose patches have the
 * covariance C, the optimal affine map C(C + I)⁻¹ leaves Y(C + I)⁻¹ as the noise: Lebrun, Buades
 * and Morel, "A nonlocal Bayesian image denoising algorithm", SIAM J. Imaging Sciences 6, 2013.
 * Without one, the combination of the patches with the least estimated risk leaves d(YYᵀ)⁻¹Y, for
 * patches of d values: Herbreteau and Kervrann, "Towards a unified view of unsupervised non-local
 * methods for image denoising: the NL-Ridge approach", ICIP 2022.
 */
final class GroupFilter {
  /**
   * YYᵀ is singular where the image has less noise than was stated, as in clipped highlights. So
   * the first pass inverts YYᵀ/d + βI, with this β, and corrects for it to second order.
   */
  private static final float FIRST_RIDGE = 0.1f;

  /** This share of the trace outweighs the rounding errors of a Gram matrix in single precision. */
  private static final float ROUNDING = 1e-6f;

  private final Tiling tiling;
  private final int[] offsets;

  /** Indexed by patch, value and lane. */
  private final float[][][] patches;

  private final float[][][] columns;
  private final float[][] mean;

  /** Takes the centred patches to their noise. */
  private final float[][][] map;

  private final float[][][] work;
  private final float[] ridge;
  private final float[] weight;
  private final float[] sum;

  /** For patches that span this many channels. */
  GroupFilter(Tiling tiling, int channels) {
    this.tiling = tiling;
    offsets = tiling.region.offsets(tiling.patch);
    mean = new float[channels * offsets.length][tiling.lanes];
    patches = new float[tiling.group][mean.length][tiling.lanes];
    columns = Lanes.transposed(patches);
    int order = tiling.isFirst() ? patches.length : columns.length;
    map = Lanes.symmetric(order, tiling.lanes);
    work = Lanes.symmetric(order, tiling.lanes);
    ridge = new float[tiling.lanes];
    weight = new float[tiling.lanes];
    sum = new float[tiling.lanes];
  }

  /**
   * Adds the weighted noise of each patch to {@code noise}, and its weight to {@code weights} at
   * its first corner. All arrays cover the tile's region, with one for each channel.
   *
   * @param members where patch k of the group in each lane starts
   * @param count the number of groups
   */
  void filter(
      int[][] members,
      int count,
      float[][] noisy,
      float[][] pilot,
      float[][] noise,
      float[] weights) {
    var lanes = new Lanes(count);
    gather(lanes, pilot, members, tiling.group);
    for (int p = 0; p < mean.length; p++) {
      lanes.average(mean[p], columns[p]);
    }
    centre(lanes, tiling.group);
    if (tiling.isFirst()) {
      mapFromNoisyPatches(lanes);
    } else {
      invertWithRidge(
          lanes, columns, (float) tiling.pass.strength() * Math.max(1, tiling.group - 1));
      gather(lanes, noisy, members, tiling.kept);
      centre(lanes, tiling.kept);
      Arrays.fill(weight, 1);
    }
    for (int k = 0; k < tiling.kept; k++) {
      if (tiling.isFirst()) {
        weighByRemainingNoise(lanes, k, count);
      }
      lanes.scatter(weights, members[k], 0, 1, weight);
      for (int p = 0; p < mean.length; p++) {
        if (tiling.isFirst()) {
          lanes.dot(sum, map[k], columns[p], 0, map.length);
          lanes.multiply(sum, weight);
        } else {
          lanes.dot(sum, map[p], patches[k], 0, map.length);
        }
        int pixel = p % offsets.length;
        lanes.scatter(
            noise[p / offsets.length], members[k], offsets[pixel], tiling.taper[pixel], sum);
      }
    }
  }

  private void gather(Lanes lanes, float[][] planes, int[][] members, int patchCount) {
    for (int k = 0; k < patchCount; k++) {
      for (int p = 0; p < mean.length; p++) {
        lanes.gather(
            patches[k][p], planes[p / offsets.length], members[k], offsets[p % offsets.length]);
      }
    }
  }

  private void centre(Lanes lanes, int patchCount) {
    for (int p = 0; p < mean.length; p++) {
      for (int k = 0; k < patchCount; k++) {
        lanes.combine(1, patches[k][p], -1, mean[p]);
      }
    }
  }

  /**
   * With M = β(YYᵀ/d + βI)⁻¹, the map aM + (1 − a)M² tends to strength·d(YYᵀ)⁻¹ for strong
   * patterns, and takes a pattern without energy for noise.
   */
  private void mapFromNoisyPatches(Lanes lanes) {
    invertWithRidge(lanes, patches, FIRST_RIDGE * columns.length);
    lanes.gram(work, map);
    float a = (float) tiling.pass.strength() / FIRST_RIDGE;
    for (int i = 0; i < map.length; i++) {
      for (int j = 0; j <= i; j++) {
        lanes.combine(a, map[i][j], 1 - a, work[i][j]);
      }
    }
  }

  /** Sets the map to β(G + βI)⁻¹, where G holds the products of the rows. */
  private void invertWithRidge(Lanes lanes, float[][][] rows, float beta) {
    lanes.gram(map, rows);
    Arrays.fill(ridge, beta);
    for (int i = 0; i < map.length; i++) {
      lanes.combine(1, ridge, ROUNDING, map[i][i]);
    }
    lanes.invert(map, ridge, beta, work, sum);
  }

  /**
   * The noise that stays in patch k has the variance ‖row k of (I − map)‖², plus that of the
   * group's mean. Its inverse is the weight.
   */
  private void weighByRemainingNoise(Lanes lanes, int k, int count) {
    lanes.dot(sum, map[k], map[k], 0, map.length);
    float[] diagonal = map[k][k];
    for (int i = 0; i < count; i++) {
      weight[i] = 1 / (Math.max(0, 1 - 2 * diagonal[i] + sum[i]) + 1f / map.length);
    }
  }
}
