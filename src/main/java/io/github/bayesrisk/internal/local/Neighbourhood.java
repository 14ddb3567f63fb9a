package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a map reads and writes. It corrects one patch, from windows about the patch's centre. The
 * further a window reaches, the coarser it is: at level l, each value is the mean of a box of side
 * 2^l. Patches overlap, so that each pixel has the opinion of several classes.
 *
 * <p>Saved maps depend on every size here.
 *
 * @param factors how many pixels of the target one of the observation covers, along each axis
 * @param channels those of the estimate
 * @param evidenceChannels those of the evidence
 * @param side of a patch, where the factor does not ask for another
 * @param levels how many coarser windows there are
 */
public record Neighbourhood(
    Grid factors, int channels, int evidenceChannels, int side, int levels) {
  /** A square of values of the evidence or the estimate, at one level. */
  record Window(boolean ofEvidence, int level, int side) {
    int span() {
      return side << level;
    }
  }

  private static final int MOST_FEATURES = 300;
  private static final int COARSE_SIDE = 4;

  /** Refuses sizes that only a damaged file has. */
  public Neighbourhood {
    Require.within("the side of a patch", side, 1, 16);
    Require.within("the number of levels", levels, 0, 3);
  }

  /** The largest neighbourhood that is affordable, and that images of this size can fill. */
  static Neighbourhood of(Grid image, Grid factors, int channels, int evidenceChannels) {
    int longest = Arrays.stream(image.perAxis(image::length)).max().orElseThrow();
    int levels = 4 - image.axes();
    while (levels > 0 && COARSE_SIDE << levels > longest) {
      levels--;
    }
    for (int side = image.axes() == 1 ? 16 : 6; side > 1; side -= 2) {
      var tried = new Neighbourhood(factors, channels, evidenceChannels, side, levels);
      if (tried.features() <= MOST_FEATURES * Math.max(1, image.axes() - 1)) {
        return tried;
      }
    }
    return new Neighbourhood(factors, channels, evidenceChannels, 1, 0);
  }

  /** How far apart patches are. Each lies alike on the observation's pixels. */
  int stride(int axis) {
    return factors.length(axis) > 1 ? factors.length(axis) : side > 2 ? 2 : 1;
  }

  /** How many patches cover a pixel, along each axis. */
  Grid overlap() {
    return factors.withLengths(axis -> Math.max(1, (side + stride(axis) / 2) / stride(axis)));
  }

  /** The pixels that one map corrects. */
  Grid patch() {
    return factors.withLengths(axis -> overlap().length(axis) * stride(axis));
  }

  /**
   * Whether a patch at every pixel is affordable. That gains about 0.07 dB on one at every other.
   */
  boolean isCheap() {
    return factors.axes() < 3 && channels == 1;
  }

  /**
   * How many ways there are to mirror and transpose a patch. In each, bit a mirrors axis a, and the
   * bit after those swaps the last two axes.
   */
  int symmetries() {
    int axes = factors.axes();
    return 1 << (axes > 1 && factors.length(axes - 2) == factors.rowLength() ? axes + 1 : axes);
  }

  /** The window whose pattern decides the class. */
  Window pattern() {
    return new Window(false, 0, side == 1 ? 3 : Math.max(4, side));
  }

  /** The windows that a map reads. */
  List<Window> windows() {
    List<Window> windows = new ArrayList<>();
    windows.add(new Window(false, 0, side));
    windows.add(new Window(true, 0, side + 2));
    for (int level = 1; level <= levels; level++) {
      var coarse = new Window(true, level, factors.axes() == 1 ? side : COARSE_SIDE);
      if (coarse.span() > side + 2) {
        windows.add(coarse);
      }
    }
    return windows;
  }

  Grid square(Window window) {
    return factors.withLengths(axis -> window.side);
  }

  int channels(Window window) {
    return window.ofEvidence ? evidenceChannels : channels;
  }

  /** The number of values in a window. */
  int size(Window window) {
    return square(window).size() * channels(window);
  }

  /** The number of values that a map reads. The last is a constant 1, for the bias. */
  int features() {
    return windows().stream().mapToInt(this::size).sum() + 1;
  }

  /** The number of values that a map writes. */
  int outputs() {
    return patch().size() * channels;
  }

  /** The level of the box over which the surroundings of a patch are measured. */
  int surroundings() {
    return levels + 2;
  }

  /** How far outside a tile the patches that touch it read. */
  int margin(int axis) {
    int length = patch().length(axis);
    int span = windows().stream().mapToInt(Window::span).reduce(1 << surroundings(), Math::max);
    return length + 1 + Math.max(0, span - length) / 2;
  }
}
