package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/**
 * One round of local maps. Each patch is given a class, and the map of that class predicts the
 * estimate's error on it. Where patches overlap, each counts by how sure its class is.
 *
 * @param maps features × outputs, for each class
 * @param weights classes × outputs: about the reciprocal of the variance that each map leaves
 */
public record Stage(
    Neighbourhood neighbourhood, Classes classes, List<DMatrixRMaj> maps, DMatrixRMaj weights) {
  /**
   * What a stage makes of a frame.
   *
   * @param change the predicted error of each value
   * @param doubt the reciprocal of the weight behind each, which grows with the error that remains.
   *     It is empty unless it was asked for
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  record Correction(float[] change, float[] doubt) {}

  /** What a correction is for. The next stage learns as well from one of fewer patches. */
  enum Purpose {
    TRAINING,
    ESTIMATES,
    ERROR_BARS
  }

  /** The patches in one product, whose rows stay in the second-level cache. */
  private static final int BLOCK = 256;

  /** Refuses parts that do not fit together, which only a damaged file has. */
  public Stage {
    maps = List.copyOf(maps);
    int outputs = neighbourhood.outputs();
    int features = neighbourhood.features();
    if (maps.size() != classes.count()
        || classes.filters().numRows != neighbourhood.size(neighbourhood.pattern())
        || maps.stream().anyMatch(map -> map.numRows != features || map.numCols != outputs)
        || weights.numRows != maps.size()
        || weights.numCols != outputs) {
      throw Require.invalid("a stage's maps do not fit its %d classes", classes.count());
    }
  }

  /** The corrections of frames of one size. */
  List<Correction> correct(List<Frame> frames, Purpose purpose) {
    int size = frames.get(0).estimate().length;
    List<Correction> corrections =
        Parallel.map(
            frames.size(),
            i ->
                new Correction(
                    new float[size], new float[purpose == Purpose.ERROR_BARS ? size : 0]));
    var tiling = new Tiling(frames.get(0).grid(), neighbourhood);
    int[][] sheets = tiling.sheets(frames.size());
    int[] anchors =
        purpose != Purpose.TRAINING && neighbourhood.isCheap()
            ? tiling.allAnchors()
            : tiling.anchors();
    Parallel.forEachWithWorker(
        sheets.length,
        () -> {
          var votes = new Votes(new Sheet(tiling, sheets, false));
          return index -> {
            int[] tiles = sheets[index];
            votes.collect(votes.sheet.fill(tiles, frames, anchors));
            for (int i = 0; i < tiles.length; i++) {
              Correction correction = corrections.get(tiling.imageOf(tiles[i]));
              int start = i * tiling.padded.size();
              tiling.forEachRow(
                  tiles[i],
                  (inImage, inTile, length) ->
                      votes.write(start + inTile, length, correction, inImage));
            }
          };
        });
    return corrections;
  }

  /** What the patches of a sheet say of each of its values. */
  private final class Votes {
    private final Sheet sheet;
    private final DMatrixRMaj rows = new DMatrixRMaj(BLOCK, neighbourhood.features());
    private final float[] weight = new float[weights.numCols];

    /**
     * For each value, the weighted sum of its corrections, and beside it the sum of the weights.
     */
    private final float[] sums;

    Votes(Sheet sheet) {
      this.sheet = sheet;
      sums = new float[2 * sheet.planeSize()];
    }

    void collect(int[] anchors) {
      Arrays.fill(sums, 0);
      Classes.Sorted sorted = classes.sort(sheet, anchors, sheet.pattern);
      for (int k = 0; k < maps.size(); k++) {
        for (int j = 0; j < weight.length; j++) {
          weight[j] = (float) weights.unsafe_get(k, j);
        }
        for (int from = sorted.starts()[k], end = sorted.starts()[k + 1];
            from < end;
            from += BLOCK) {
          int to = Math.min(end, from + BLOCK);
          rows.reshape(to - from, rows.numCols);
          sheet.gather(sorted.anchors(), from, to, sheet.features, rows, 0);
          add(Dense.multiply(rows, maps.get(k)).data, sorted.anchors(), from, to);
        }
      }
    }

    private void add(double[] outputs, int[] anchors, int from, int to) {
      int[] patch = sheet.patch;
      for (int i = from, row = 0; i < to; i++, row += patch.length) {
        int base = anchors[i] * sheet.width;
        for (int j = 0; j < patch.length; j++) {
          int at = 2 * (base + patch[j]);
          sums[at] += weight[j] * (float) outputs[row + j];
          sums[at + 1] += weight[j];
        }
      }
    }

    void write(int onSheet, int pixels, Correction correction, int inImage) {
      int channels = neighbourhood.channels();
      for (int c = 0; c < channels; c++) {
        for (int x = 0; x < pixels; x++) {
          int at = 2 * ((onSheet + x) * sheet.width + c);
          int own = (inImage + x) * channels + c;
          correction.change[own] = sums[at] / sums[at + 1];
          if (correction.doubt.length > 0) {
            correction.doubt[own] = 1 / sums[at + 1];
          }
        }
      }
    }
  }
}
