package io.github.bayesrisk.restore;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;

/**
 * The library's own denoiser. Similar patches of one image are taken as samples of one Gaussian,
 * and its optimal map denoises them. Each pass takes its moments from the estimate of the pass
 * before.
 */
final class PatchGroups implements ArrayDenoiser {
  @Override
  public double[] denoise(double[] image, Shape shape, double sigma) {
    return run(image, shape, sigma, noise -> Schedule.best(shape, noise));
  }

  @Override
  public double[] denoiseInRound(double[] image, Shape shape, double sigma, boolean refining) {
    return run(image, shape, sigma, noise -> Schedule.inRound(shape, refining));
  }

  private static double[] run(
      double[] image, Shape shape, double sigma, DoubleFunction<List<Pass>> schedule) {
    var components = new Components(image, shape.channels(), sigma);
    float[][] noisy = components.of(image);
    // Matching wants a long first axis, and at least two axes: a signal is an image of one column.
    int[] lengths = Arrays.stream(shape.spatialAxes()).filter(length -> length > 1).toArray();
    Grid grid = lengths.length > 1 ? new Grid(lengths) : new Grid(noisy[0].length, 1);
    float[][] estimate = noisy;
    for (Pass pass : schedule.apply(components.relativeNoise())) {
      estimate = Sweep.run(new Tiling(pass, grid), noisy, estimate);
    }
    return components.changed(image, noisy, estimate);
  }

  @Override
  public String toString() {
    return "optimal maps on groups of patches";
  }
}
