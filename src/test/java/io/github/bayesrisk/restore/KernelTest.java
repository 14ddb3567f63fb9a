package io.github.bayesrisk.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** The kernels that work on many groups at once, against plain computations on one. */
class KernelTest {
  private static final int GROUP = 24;

  @Test
  void eachGroupIsFilteredByTheOptimalMapOfItsPilot() {
    // The library's covariance divides by the count, and the kernel's by one less.
    var pass = new Pass(Pass.Kind.EACH_CHANNEL, 3, 3, 14, GROUP, GROUP / (GROUP - 1.0), 0);
    var tiling = new Tiling(pass, new Grid(30, 30));
    float[] pilot = random(900, 1);
    float[] noisy = random(900, 2);
    int[] offsets = tiling.region.offsets(tiling.patch);
    int groups = 3;
    int[][] members = new int[GROUP][tiling.lanes];
    for (int n = 0; n < groups * GROUP; n++) {
      members[n % GROUP][n / GROUP] = n / 10 * 90 + n % 10 * 3;
    }
    float[][] noise = new float[1][900];
    new GroupFilter(tiling, 1)
        .filter(
            members, groups, new float[][] {noisy}, new float[][] {pilot}, noise, new float[900]);

    for (int lane = 0; lane < groups; lane++) {
      int[] corners = column(members, lane);
      Samples observed = patches(noisy, corners, offsets);
      Samples expected =
          BayesRisk.denoising(Moments.of(patches(pilot, corners, offsets)), Noise.white(1))
              .affine()
              .optimalMap(offsets.length)
              .apply(observed);
      for (int k = 0; k < tiling.kept; k++) {
        for (int p = 0; p < offsets.length; p++) {
          int at = corners[k] + offsets[p];
          // The kernel adds a millionth of the trace, which is about 36 here, to the variance.
          assertThat((double) noisy[at] - noise[0][at] / tiling.taper[p])
              .isCloseTo(expected.get(k)[p], within(1e-4));
        }
      }
    }
  }

  @Property(tries = 12, seed = "16")
  void groupsHoldTheNearestPatchesOfTheirWindow(
      @ForAll @IntRange(min = 1, max = 10) int depth,
      @ForAll @IntRange(min = 5, max = 60) int height,
      @ForAll @IntRange(min = 5, max = 40) int width) {
    var tiling =
        new Tiling(
            new Pass(Pass.Kind.EACH_CHANNEL, 3, 2, 3, GROUP, 1, 0), new Grid(depth, height, width));
    Grid region = tiling.region;
    float[] guide = random(region.size(), depth);
    int[] compared =
        Arrays.stream(region.offsets(tiling.patch))
            .filter(p -> Arrays.stream(region.perAxis(a -> region.coordinate(p, a) % 2)).sum() == 0)
            .toArray();
    Tiling.Tile tile = tiling.tile(tiling.tileCount() / 2);
    int[][] members = new int[tiling.group][tiling.lanes];
    new BlockMatcher(tiling, 1).match(tile, new float[][] {guide}, members);

    Grid references = tile.references();
    for (int lane = 0; lane < references.size(); lane += 7) {
      // Lanes run down the first axis fastest.
      int number = lane % references.length(0) * references.stride(0) + lane / references.length(0);
      int[] at = region.perAxis(axis -> tile.reference(axis, references.coordinate(number, axis)));
      int own = region.point(axis -> at[axis]);
      int start = region.point(axis -> tile.windowStart(axis, at[axis]));
      int[] window = Arrays.stream(region.offsets(tiling.window)).map(p -> start + p).toArray();
      int[] found = column(members, lane);
      assertThat(Arrays.copyOf(found, tiling.kept)).contains(own);
      for (int count : new int[] {tiling.kept, tiling.group}) {
        double[] nearest = distances(guide, own, window, compared);
        double[] chosen = distances(guide, own, Arrays.copyOf(found, count), compared);
        // A key keeps 11 bits of a distance.
        assertThat(chosen)
            .containsExactly(
                Arrays.copyOf(nearest, count), within(nearest[count - 1] / 1000 + 1e-3));
      }
    }
  }

  private static double[] distances(float[] guide, int own, int[] others, int[] compared) {
    return Arrays.stream(others)
        .mapToDouble(
            other ->
                Arrays.stream(compared)
                    .mapToDouble(p -> Math.pow(guide[own + p] - guide[other + p], 2))
                    .sum())
        .sorted()
        .toArray();
  }

  private static int[] column(int[][] members, int lane) {
    return Arrays.stream(members).mapToInt(member -> member[lane]).toArray();
  }

  private static Samples patches(float[] image, int[] corners, int[] offsets) {
    return Samples.of(
        Arrays.stream(corners)
            .mapToObj(corner -> Vectors.of(offsets.length, p -> image[corner + offsets[p]]))
            .toArray(double[][]::new));
  }

  private static float[] random(int length, long seed) {
    var random = new Random(seed);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) (3 + 2 * random.nextGaussian());
    }
    return values;
  }
}
