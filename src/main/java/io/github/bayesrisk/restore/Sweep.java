package io.github.bayesrisk.restore;

import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * One pass over an image whose noise has variance 1: finds groups of similar patches, filters each,
 * and averages the patches where they overlap. An image is one array for each channel.
 */
final class Sweep {
  /** Patches are matched in this many channels, which are the strongest principal components. */
  private static final int GUIDES = 3;

  /** The share of each neighbour in the noisy pixels on which the first pass matches. */
  private static final float SMOOTHING = 0.15f;

  /** The weighted sums of the noise and the sums of the weights, of one tile or of all. */
  private final class Sums {
    final float[][] noise;

    /** Only the first pass weighs the patches of each channel differently. */
    final float[][] weights;

    Sums(Grid grid) {
      noise = new float[noisy.length][grid.size()];
      weights = new float[tiling.isFirst() ? noisy.length : 1][grid.size()];
    }
  }

  private final Tiling tiling;
  private final float[][] noisy;
  private final float[][] pilot;

  /** How many channels a patch spans. */
  private final int span;

  private final int[] rows;
  private final Sums total;
  private final Map<Integer, Sums> waiting = new HashMap<>();
  private int added;

  private Sweep(Tiling tiling, float[][] noisy, float[][] pilot) {
    this.tiling = tiling;
    this.noisy = noisy;
    this.pilot = pilot;
    span = tiling.pass.kind() == Pass.Kind.ALL_CHANNELS ? noisy.length : 1;
    rows = tiling.image.rowOffsets(tiling.region);
    total = new Sums(tiling.image);
  }

  /** The denoised image. The first pass takes the noisy one as its pilot. */
  static float[][] run(Tiling tiling, float[][] noisy, float[][] pilot) {
    var sweep = new Sweep(tiling, noisy, pilot);
    Parallel.forEachWithWorker(tiling.tileCount(), () -> sweep.new Worker());
    return sweep.estimate();
  }

  private float[][] estimate() {
    for (int channel = 0; channel < noisy.length; channel++) {
      float[] observed = noisy[channel];
      float[] result = total.noise[channel];
      float[] weights = total.weights[tiling.isFirst() ? channel : 0];
      for (int i = 0; i < result.length; i++) {
        result[i] = observed[i] - result[i] / weights[i];
      }
    }
    return total.noise;
  }

  /** Adds tiles in the order of their numbers, so that rounding does not depend on the threads. */
  private synchronized void add(int tile, Sums sums) {
    waiting.put(tile, sums);
    for (Sums next = waiting.remove(added); next != null; next = waiting.remove(++added)) {
      int corner = tiling.tile(added).corner();
      addRegion(next.noise, total.noise, corner);
      addRegion(next.weights, total.weights, corner);
    }
  }

  private void addRegion(float[][] parts, float[][] wholes, int corner) {
    int run = tiling.region.rowLength();
    for (int channel = 0; channel < parts.length; channel++) {
      float[] part = parts[channel];
      float[] whole = wholes[channel];
      for (int row = 0; row < rows.length; row++) {
        for (int i = 0, at = corner + rows[row]; i < run; i++) {
          whole[at + i] += part[row * run + i];
        }
      }
    }
  }

  /** Works on copies of one tile's region, which stay in the cache. */
  private final class Worker implements IntConsumer {
    private final Grid region = tiling.region;

    private final float[][] ownNoisy = new float[noisy.length][region.size()];
    private final float[][] ownPilot = new float[noisy.length][region.size()];
    private final float[][] guides = new float[Math.min(GUIDES, noisy.length)][region.size()];
    private final float[] scratch = new float[region.size()];
    private final float[] shifted = new float[region.size()];
    private final int[][] members = new int[tiling.group][tiling.lanes];
    private final BlockMatcher matcher = new BlockMatcher(tiling, guides.length);
    private final GroupFilter filter = new GroupFilter(tiling, span);

    @Override
    public void accept(int index) {
      Tiling.Tile tile = tiling.tile(index);
      copyRegion(noisy, ownNoisy, tile.corner());
      copyRegion(pilot, ownPilot, tile.corner());
      for (int channel = 0; channel < guides.length; channel++) {
        prepareGuide(guides[channel], ownNoisy[channel], ownPilot[channel]);
      }
      matcher.match(tile, guides, members);
      var sums = new Sums(region);
      for (int first = 0; first < noisy.length; first += span) {
        Parallel.stopIfInterrupted();
        Arrays.fill(scratch, 0);
        filter.filter(
            members,
            tile.references().size(),
            Arrays.copyOfRange(ownNoisy, first, first + span),
            Arrays.copyOfRange(ownPilot, first, first + span),
            Arrays.copyOfRange(sums.noise, first, first + span),
            scratch);
        if (first < sums.weights.length) {
          spreadOverPatches(scratch, sums.weights[first]);
        }
      }
      add(index, sums);
    }

    private void copyRegion(float[][] wholes, float[][] parts, int corner) {
      int run = region.rowLength();
      for (int channel = 0; channel < parts.length; channel++) {
        for (int row = 0; row < rows.length; row++) {
          System.arraycopy(wholes[channel], corner + rows[row], parts[channel], row * run, run);
        }
      }
    }

    private void prepareGuide(float[] guide, float[] observed, float[] estimate) {
      float sharpening = (float) tiling.pass.sharpening();
      for (int i = 0; i < guide.length; i++) {
        guide[i] = estimate[i] - sharpening * (observed[i] - estimate[i]);
      }
      for (int axis = 0; tiling.isFirst() && axis < region.axes(); axis++) {
        smooth(guide, region.stride(axis), region.length(axis));
      }
    }

    /** Lets each pair of neighbours along an axis exchange a share of their difference. */
    private void smooth(float[] guide, int stride, int length) {
      System.arraycopy(guide, 0, scratch, 0, guide.length);
      for (int start = 0; start < guide.length; start += stride * length) {
        for (int i = start; i < start + stride * (length - 1); i++) {
          float flow = SMOOTHING * (scratch[i + stride] - scratch[i]);
          guide[i] += flow;
          guide[i + stride] -= flow;
        }
      }
    }

    /**
     * Gives each pixel the weights of the patches that cover it, one axis at a time. No patch
     * starts near the end of an axis, so a shift never carries a weight into the next row.
     */
    private void spreadOverPatches(float[] atCorners, float[] weights) {
      for (int axis = 0; axis < region.axes(); axis++) {
        Arrays.fill(weights, 0);
        for (int step = 0; step < tiling.patch.length(axis); step++) {
          int shift = step * region.stride(axis);
          Arrays.fill(shifted, 0, shift, 0);
          System.arraycopy(atCorners, 0, shifted, shift, shifted.length - shift);
          new Lanes(weights.length).combine(1, weights, tiling.taper(axis, step), shifted);
        }
        System.arraycopy(weights, 0, atCorners, 0, weights.length);
      }
    }
  }
}
