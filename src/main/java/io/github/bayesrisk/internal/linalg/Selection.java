package io.github.bayesrisk.internal.linalg;

import io.github.bayesrisk.internal.support.Ranges;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Makes one row-major grid from another by choosing positions along each axis, which may repeat or
 * be empty. Padding and cropping are such selections, and the transpose is what their adjoints
 * need. It never changes, so threads can share it.
 */
public final class Selection {
  /** One channel of a grid whose last axis has {@code count} of them. */
  public record Channel(int index, int count) {
    /** That of a grid with no others. */
    public static final Channel ONLY = new Channel(0, 1);
  }

  private final int sourceWidth;
  private final int[] columns;

  /** For each row of the target, the row of the source that it shows, or -1. */
  private final int[] rows;

  /** For each row of the source, a row of the target that shows it, or -1. */
  private final int[] firstCopy;

  /** For each row of the target, another that shows the same row, or -1. */
  private final int[] nextCopy;

  /** The longest run of columns whose sources are consecutive, which is copied as a whole. */
  private final int runStart;

  private final int runLength;

  /**
   * Position i along an axis shows position {@code sources[axis][i]} of the source, or 0 for -1.
   */
  public Selection(int[] sourceLengths, int[][] sources) {
    int last = sources.length - 1;
    sourceWidth = sourceLengths[last];
    columns = sources[last];
    int[] shown = {0};
    int sourceRows = 1;
    for (int axis = 0; axis < last; axis++) {
      shown = withAxis(shown, sourceLengths[axis], sources[axis]);
      sourceRows *= sourceLengths[axis];
    }
    rows = shown;
    firstCopy = new int[sourceRows];
    nextCopy = new int[rows.length];
    Arrays.fill(firstCopy, -1);
    for (int row = 0; row < rows.length; row++) {
      if (rows[row] >= 0) {
        nextCopy[row] = firstCopy[rows[row]];
        firstCopy[rows[row]] = row;
      }
    }
    int longestEnd = 0;
    int longest = 0;
    for (int x = 0, length = 0; x < columns.length; x++) {
      length = columns[x] < 0 ? 0 : length > 0 && columns[x] == columns[x - 1] + 1 ? length + 1 : 1;
      if (length > longest) {
        longest = length;
        longestEnd = x + 1;
      }
    }
    runStart = longestEnd - longest;
    runLength = longest;
  }

  private static int[] withAxis(int[] outer, int sourceLength, int[] sources) {
    return Arrays.stream(outer)
        .flatMap(
            row -> Arrays.stream(sources).map(i -> row < 0 || i < 0 ? -1 : row * sourceLength + i))
        .toArray();
  }

  /** The box of these lengths that starts at {@code corner}. */
  public static Selection box(int[] sourceLengths, int[] corner, int[] lengths) {
    int[][] sources = new int[lengths.length][];
    Arrays.setAll(
        sources, axis -> IntStream.range(corner[axis], corner[axis] + lengths[axis]).toArray());
    return new Selection(sourceLengths, sources);
  }

  /** A box of any lengths whose middle is at the origin, and which wraps around the source. */
  public static Selection wrapping(int[] sourceLengths, int[] lengths) {
    int[][] sources = new int[lengths.length][];
    Arrays.setAll(
        sources,
        axis ->
            IntStream.range(0, lengths[axis])
                .map(i -> Math.floorMod(i - lengths[axis] / 2, sourceLengths[axis]))
                .toArray());
    return new Selection(sourceLengths, sources);
  }

  /** Writes one channel of the target, from one of the source. */
  public void apply(double[] source, Channel from, double[] target, Channel to) {
    int sourceStep = from.count();
    int targetStep = to.count();
    Ranges.forEach(
        rows.length,
        columns.length,
        (part, first, end) -> {
          for (int row = first; row < end; row++) {
            int in = rows[row] * sourceWidth * sourceStep + from.index();
            int out = row * columns.length * targetStep + to.index();
            if (rows[row] < 0) {
              clear(target, out, targetStep, columns.length);
              continue;
            }
            int run = in + columns[runStart] * sourceStep;
            copy(source, run, sourceStep, target, out + runStart * targetStep, targetStep);
            for (int x = outsideRun(0); x < columns.length; x = outsideRun(x + 1)) {
              target[out + x * targetStep] =
                  columns[x] < 0 ? 0 : source[in + columns[x] * sourceStep];
            }
          }
        });
  }

  /** Writes one channel of the source: each value is the sum of its copies in the target. */
  public void transpose(double[] target, Channel from, double[] source, Channel to) {
    int targetStep = from.count();
    int sourceStep = to.count();
    Ranges.forEach(
        firstCopy.length,
        sourceWidth,
        (part, first, end) -> {
          for (int row = first; row < end; row++) {
            int out = row * sourceWidth * sourceStep + to.index();
            clear(source, out, sourceStep, sourceWidth);
            for (int copy = firstCopy[row]; copy >= 0; copy = nextCopy[copy]) {
              int in = copy * columns.length * targetStep + from.index();
              int runIn = in + runStart * targetStep;
              int runOut = out + columns[runStart] * sourceStep;
              if (copy == firstCopy[row]) {
                copy(target, runIn, targetStep, source, runOut, sourceStep);
              } else {
                for (int x = 0; x < runLength; x++) {
                  source[runOut + x * sourceStep] += target[runIn + x * targetStep];
                }
              }
              for (int x = outsideRun(0); x < columns.length; x = outsideRun(x + 1)) {
                if (columns[x] >= 0) {
                  source[out + columns[x] * sourceStep] += target[in + x * targetStep];
                }
              }
            }
          }
        });
  }

  private int outsideRun(int column) {
    return column == runStart ? column + runLength : column;
  }

  private void copy(double[] in, int from, int inStep, double[] out, int to, int outStep) {
    if (inStep == 1 && outStep == 1) {
      System.arraycopy(in, from, out, to, runLength);
    } else {
      for (int x = 0; x < runLength; x++) {
        out[to + x * outStep] = in[from + x * inStep];
      }
    }
  }

  private static void clear(double[] values, int from, int step, int count) {
    if (step == 1) {
      Arrays.fill(values, from, from + count, 0);
    } else {
      for (int x = 0; x < count; x++) {
        values[from + x * step] = 0;
      }
    }
  }
}
