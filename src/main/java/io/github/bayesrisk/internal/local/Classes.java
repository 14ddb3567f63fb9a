package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * The rule that gives each patch a class, which is a family and a pattern. The family comes from a
 * small decision tree on the patch's strength and its {@linkplain Sheet#describe surroundings}. The
 * pattern is the learned one that the patch resembles most, whatever its sign and contrast.
 *
 * @param filters a column for each, to be applied to the {@link Neighbourhood#pattern} window
 * @param components how many of the filters measure the strength. The rest are the patterns
 * @param splits row i sends the patches of a family (column 0) whose measure (column 1) exceeds a
 *     threshold (column 2) to the new family i + 1
 */
public record Classes(DMatrixRMaj filters, int components, DMatrixRMaj splits) {
  /** Anchors in the order of their classes, of which class k has those from {@code starts[k]}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  record Sorted(int[] anchors, int[] starts) {}

  private static final int BLOCK = 512;

  /** The lowest bits of a float, which hold an index in {@link #strongest}. */
  private static final int INDEX_BITS = 0xFF;

  /** Refuses a rule that only a damaged file has. */
  public Classes {
    Require.within("the number of components", components, 1, filters.numCols - 1);
    Require.within("the length of a split", splits.numCols, 3, 3);
    for (int i = 0; i < splits.numRows; i++) {
      Require.within("a split's measure", (int) splits.get(i, 1), 0, Sheet.MEASURES - 1);
    }
  }

  int patterns() {
    return filters.numCols - components;
  }

  int families() {
    return splits.numRows + 1;
  }

  /** The number of classes. Those of one family are numbered in a row. */
  public int count() {
    return families() * patterns();
  }

  /** Sorts patches whose patterns lie at these offsets. */
  Sorted sort(Sheet sheet, int[] anchors, int[] offsets) {
    int[] labels = new int[anchors.length];
    int[] starts = new int[count() + 1];
    var rows = new DMatrixRMaj(Math.min(BLOCK, anchors.length), filters.numRows);
    double[] measures = new double[Sheet.MEASURES];
    for (int from = 0; from < anchors.length; from += BLOCK) {
      rows.reshape(Math.min(BLOCK, anchors.length - from), filters.numRows);
      sheet.gather(anchors, from, from + rows.numRows, offsets, rows, 0);
      double[] responses = Dense.multiply(rows, filters).data;
      for (int i = 0, at = 0; i < rows.numRows; i++, at += filters.numCols) {
        measures[0] = Vectors.dot(responses, at, responses, at, components);
        sheet.describe(anchors[from + i], measures, 0);
        int pattern = strongest(responses, at + components, patterns());
        labels[from + i] = family(measures) * patterns() + pattern;
        starts[labels[from + i] + 1]++;
      }
    }
    Arrays.setAll(starts, k -> k == 0 ? 0 : starts[k - 1] + starts[k]);
    int[] next = starts.clone();
    int[] sorted = new int[anchors.length];
    for (int i = 0; i < anchors.length; i++) {
      sorted[next[labels[i]]++] = anchors[i];
    }
    return new Sorted(sorted, starts);
  }

  /** Which of some responses is largest in size. */
  static int strongest(double[] responses, int from, int count) {
    // The index rides in the size's last digits, which leaves the loop no branch to mispredict.
    int best = 0;
    for (int j = 0; j < count; j++) {
      int size = Float.floatToRawIntBits(Math.abs((float) responses[from + j]));
      best = Math.max(best, (size & ~INDEX_BITS) | j);
    }
    return best & INDEX_BITS;
  }

  private int family(double[] measures) {
    double[] rules = splits.data;
    int family = 0;
    for (int i = 0; i < splits.numRows; i++) {
      if (family == (int) rules[3 * i] && measures[(int) rules[3 * i + 1]] > rules[3 * i + 2]) {
        family = i + 1;
      }
    }
    return family;
  }
}
