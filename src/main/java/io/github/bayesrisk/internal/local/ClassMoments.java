package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Sums row·rowᵀ over the patches of each class, in one pass. A row is a patch's errors and then its
 * features, of which the last is 1, so the last entry of a sum is its count. Only lower triangles
 * are kept, row after row.
 */
final class ClassMoments {
  /** So many sheets give each class enough rows for a fast product. */
  private static final int SHEETS_AT_ONCE = 4;

  private static final int BLOCK = 512;

  private ClassMoments() {}

  /** Some patches of a sheet, and the offsets at which their rows are read. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Batch(Sheet sheet, Classes.Sorted sorted, int[] offsets) {}

  /**
   * The sums of some of the classes.
   *
   * @param patches about how many to read in all, at random if the frames have more
   * @param forms in how many of the {@link Neighbourhood#symmetries} a patch may be read
   */
  static double[][] of(
      Classes classes, int[] wanted, Tiling tiling, List<Frame> frames, double patches, int forms) {
    int[][] tiles = tiling.sheets(frames.size());
    int[] all = tiling.innerAnchors();
    // All forms of a patch teach little more than three of them.
    double share = Math.min(3, patches / all.length / tiling.perImage() / frames.size()) / forms;
    List<Sheet> sheets =
        Parallel.map(Math.min(SHEETS_AT_ONCE, tiles.length), i -> new Sheet(tiling, tiles, true));
    List<int[]> offsets = IntStream.range(0, forms).mapToObj(sheets.get(0)::lesson).toList();
    int size = offsets.get(0).length + 1;
    double[][] sums = new double[wanted.length][size * (size + 1) / 2];
    for (int next = 0; next < tiles.length; next += sheets.size()) {
      int first = next;
      int count = Math.min(sheets.size(), tiles.length - first);
      List<int[]> anchors =
          Parallel.map(count, i -> sheets.get(i).fill(tiles[first + i], frames, all));
      List<Batch> batches =
          Parallel.map(
              count * forms,
              i -> {
                Sheet sheet = sheets.get(i / forms);
                SplittableRandom random = Seeds.TRAINING.stream(first, i);
                int[] some = thinned(anchors.get(i / forms), share, random);
                return new Batch(
                    sheet,
                    classes.sort(sheet, some, sheet.pattern(i % forms)),
                    offsets.get(i % forms));
              });
      Parallel.forEachWithWorker(
          wanted.length,
          () -> {
            var rows = new DMatrixRMaj(BLOCK, size);
            return i -> addClass(wanted[i], batches, rows, sums[i]);
          });
    }
    return sums;
  }

  private static int[] thinned(int[] anchors, double share, SplittableRandom random) {
    // One from each stretch, so that they stay in the order of memory.
    int count = (int) Math.max(1, Math.min(1, share) * anchors.length);
    double stretch = (double) anchors.length / count;
    int[] some = new int[count];
    Arrays.setAll(
        some,
        i -> anchors[Math.min(anchors.length - 1, (int) ((i + random.nextDouble()) * stretch))]);
    return some;
  }

  private static void addClass(int k, List<Batch> batches, DMatrixRMaj rows, double[] sum) {
    int filled = 0;
    for (Batch batch : batches) {
      int[] starts = batch.sorted.starts();
      for (int from = starts[k]; from < starts[k + 1]; ) {
        if (filled == BLOCK) {
          add(rows, sum);
          filled = 0;
        }
        int to = Math.min(starts[k + 1], from + BLOCK - filled);
        batch.sheet.gather(batch.sorted.anchors(), from, to, batch.offsets, rows, filled);
        filled += to - from;
        from = to;
      }
    }
    if (filled > 0) {
      add(Matrices.topView(rows, filled), sum);
    }
  }

  private static void add(DMatrixRMaj rows, double[] sum) {
    double[] gram = Dense.columnGram(rows).data;
    for (int i = 0, at = 0; i < rows.numCols; i++, at += i) {
      for (int j = 0; j <= i; j++) {
        sum[at + j] += gram[i * rows.numCols + j];
      }
    }
  }

  /** How many patches a sum is of. */
  static double count(double[] sum) {
    return sum[sum.length - 1];
  }

  /** A sum as a symmetric matrix. */
  static DMatrixRMaj matrix(double[] sum) {
    int size = (int) Math.sqrt(2.0 * sum.length);
    var matrix = new DMatrixRMaj(size, size);
    for (int i = 0, at = 0; i < size; i++, at += i) {
      System.arraycopy(sum, at, matrix.data, i * size, i + 1);
    }
    Matrices.mirrorLower(matrix);
    return matrix;
  }
}
