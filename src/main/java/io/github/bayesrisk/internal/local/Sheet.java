package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.local.Neighbourhood.Window;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * A few tiles, laid out so that every value that a patch needs lies at a fixed offset from its
 * anchor. One array holds a plane for each level of the evidence, one for the estimate, and in
 * training one for the estimate's error. A sheet is filled again and again.
 */
final class Sheet {
  /** How many numbers describe a patch: its strength, and those of {@link #describe}. */
  static final int MEASURES = 4;

  /** Runs of this many values are averaged in arrays of their own, which the JIT vectorises. */
  private static final int RUN = 2048;

  final Neighbourhood neighbourhood;

  /** The room that a pixel takes in a plane. */
  final int width;

  /** The offsets of a patch in the first plane, which is the evidence. */
  final int[] patch;

  /** The offsets of what a map reads, but for its constant. */
  final int[] features;

  /** The offsets of the window that decides the class. */
  final int[] pattern;

  private final Tiling tiling;
  private final int pixels;
  private final float[] values;

  /** The mean squared difference between the evidence and the estimate, in a wide box. */
  private final float[] disagreement;

  /** The same between neighbours in the estimate. */
  private final float[] roughness;

  private final float[] near = new float[RUN];
  private final float[] far = new float[RUN];
  private final int boxCorner;
  private final int coarsestCentre;

  /** With room for the most tiles that any of these sheets has. */
  Sheet(Tiling tiling, int[][] sheets, boolean withErrors) {
    this.tiling = tiling;
    neighbourhood = tiling.neighbourhood;
    width = Math.max(neighbourhood.channels(), neighbourhood.evidenceChannels());
    pixels = sheets[sheets.length - 1].length * tiling.padded.size();
    int levels = neighbourhood.levels();
    values = new float[Math.multiplyExact(planeSize(), levels + (withErrors ? 3 : 2))];
    disagreement = new float[pixels];
    roughness = new float[pixels];
    boxCorner = centred(1 << neighbourhood.surroundings());
    coarsestCentre = levels * planeSize() + centred(1 << levels) * width;
    patch = withChannels(tiling.padded.offsets(neighbourhood.patch()), neighbourhood.channels(), 0);
    pattern = offsets(neighbourhood.pattern());
    features =
        neighbourhood.windows().stream()
            .flatMapToInt(window -> Arrays.stream(offsets(window)))
            .toArray();
  }

  int planeSize() {
    return pixels * width;
  }

  private int estimatePlane() {
    return (neighbourhood.levels() + 1) * planeSize();
  }

  /** The offsets of the estimate on a patch. */
  int[] estimates() {
    return Arrays.stream(patch).map(offset -> offset + estimatePlane()).toArray();
  }

  /** The offsets of its errors. */
  int[] errors() {
    return Arrays.stream(estimates()).map(offset -> offset + planeSize()).toArray();
  }

  /** The offsets of the pattern, as seen in one of the {@link Neighbourhood#symmetries}. */
  int[] pattern(int symmetry) {
    return turned(pattern, neighbourhood.square(neighbourhood.pattern()), symmetry);
  }

  /** The same for the errors and then the features. */
  int[] lesson(int symmetry) {
    return IntStream.concat(
            Arrays.stream(turned(errors(), neighbourhood.patch(), symmetry)),
            neighbourhood.windows().stream()
                .map(window -> turned(offsets(window), neighbourhood.square(window), symmetry))
                .flatMapToInt(Arrays::stream))
        .toArray();
  }

  private static int[] turned(int[] offsets, Grid box, int symmetry) {
    int channels = offsets.length / box.size();
    int last = box.axes() - 1;
    boolean swaps = symmetry >> box.axes() != 0;
    int[] turned = new int[offsets.length];
    for (int point = 0; point < box.size(); point++) {
      int own = point;
      int source =
          box.point(
              axis -> {
                int at =
                    box.coordinate(own, swaps && axis >= last - 1 ? 2 * last - 1 - axis : axis);
                return ((symmetry >> axis) & 1) == 0 ? at : box.length(axis) - 1 - at;
              });
      System.arraycopy(offsets, source * channels, turned, point * channels, channels);
    }
    return turned;
  }

  /** The corner of a square of this side about a patch's centre, from the patch's anchor. */
  private int centred(int span) {
    Grid own = neighbourhood.patch();
    return tiling.padded.point(axis -> (own.length(axis) - span) / 2);
  }

  private int[] offsets(Window window) {
    int[] steps = tiling.padded.perAxis(axis -> 1 << window.level());
    return withChannels(
        tiling.points(neighbourhood.square(window), steps, centred(window.span())),
        neighbourhood.channels(window),
        window.ofEvidence() ? window.level() * planeSize() : estimatePlane());
  }

  private int[] withChannels(int[] points, int channels, int start) {
    return IntStream.range(0, points.length * channels)
        .map(i -> start + points[i / channels] * width + i % channels)
        .toArray();
  }

  /**
   * Reads tiles of these frames.
   *
   * @param anchors where the patches start in one tile
   * @return where they start on the sheet
   */
  int[] fill(int[] tiles, List<Frame> frames, int[] anchors) {
    int size = tiling.padded.size();
    int estimate = estimatePlane();
    int error = estimate + planeSize();
    int[] all = new int[tiles.length * anchors.length];
    for (int i = 0; i < tiles.length; i++) {
      Frame frame = frames.get(tiling.imageOf(tiles[i]));
      int at = i * size * width;
      tiling.read(tiles[i], frame.evidence(), values, at, width);
      tiling.read(tiles[i], frame.estimate(), values, estimate + at, width);
      if (error < values.length) {
        tiling.read(tiles[i], frame.truth(), values, error + at, width);
        for (int j = at; j < at + size * width; j++) {
          values[error + j] -= values[estimate + j];
        }
      }
      for (int j = 0; j < anchors.length; j++) {
        all[i * anchors.length + j] = i * size + anchors[j];
      }
    }
    int used = tiles.length * size;
    for (int level = 0; level < neighbourhood.levels(); level++) {
      widen(values, level * planeSize(), (level + 1) * planeSize(), used, width, level);
    }
    measure(used);
    return all;
  }

  /** Turns the means of boxes of side 2^level into those of boxes twice as wide. */
  private void widen(float[] plane, int from, int to, int used, int room, int level) {
    for (int axis = 0; axis < tiling.padded.axes(); axis++) {
      int source = axis == 0 ? from : to;
      int step = (tiling.padded.stride(axis) * room) << level;
      // Boxes that run over the end of a row hold nonsense, but no patch reads them.
      for (int at = 0, end = used * room - step; at < end; at += RUN) {
        int length = Math.min(RUN, end - at);
        System.arraycopy(plane, source + at, near, 0, length);
        System.arraycopy(plane, source + at + step, far, 0, length);
        average(near, far);
        System.arraycopy(near, 0, plane, to + at, length);
      }
    }
  }

  private static void average(float[] first, float[] second) {
    for (int i = 0; i < first.length; i++) {
      first[i] = 0.5f * (first[i] + second[i]);
    }
  }

  private void measure(int used) {
    int estimate = estimatePlane();
    int channels = Math.min(neighbourhood.channels(), neighbourhood.evidenceChannels());
    int down = tiling.padded.stride(0);
    for (int pixel = 0; pixel < used - down; pixel++) {
      float apart = 0;
      float rough = 0;
      for (int at = pixel * width, end = at + channels; at < end; at++) {
        float value = values[estimate + at];
        float toEvidence = values[at] - value;
        float toRight = values[estimate + at + width] - value;
        float toBelow = values[estimate + at + down * width] - value;
        apart += toEvidence * toEvidence;
        rough += toRight * toRight + toBelow * toBelow;
      }
      disagreement[pixel] = apart;
      roughness[pixel] = rough;
    }
    for (int level = 0; level < neighbourhood.surroundings(); level++) {
      widen(disagreement, 0, 0, used, 1, level);
      widen(roughness, 0, 0, used, 1, level);
    }
  }

  /**
   * Writes measures 1 and up of a patch. They tell how noisy and how busy its surroundings are, and
   * how bright it is.
   */
  void describe(int anchor, double[] measures, int at) {
    measures[at + 1] = disagreement[anchor + boxCorner];
    measures[at + 2] = roughness[anchor + boxCorner];
    measures[at + 3] = values[anchor * width + coarsestCentre];
  }

  /**
   * Writes a row for each of the anchors {@code from} to {@code to - 1}, from row {@code row} on.
   * If there is a column to spare, it gets a 1.
   */
  void gather(int[] anchors, int from, int to, int[] offsets, DMatrixRMaj rows, int row) {
    double[] target = rows.data;
    for (int i = from, at = row * rows.numCols; i < to; i++, at += rows.numCols) {
      int base = anchors[i] * width;
      for (int j = 0; j < offsets.length; j++) {
        target[at + j] = values[base + offsets[j]];
      }
      if (rows.numCols > offsets.length) {
        target[at + offsets.length] = 1;
      }
    }
  }

  /** A row for each anchor. */
  DMatrixRMaj gather(int[] anchors, int[] offsets) {
    var rows = new DMatrixRMaj(anchors.length, offsets.length);
    gather(anchors, 0, anchors.length, offsets, rows, 0);
    return rows;
  }
}
