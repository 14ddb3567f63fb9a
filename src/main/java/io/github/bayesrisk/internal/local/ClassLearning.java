package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Learns {@link Classes} from a random few of the examples' patches. */
final class ClassLearning {
  private static final int PATCHES_PER_CLASS = 50;
  private static final int MOST_COMPONENTS = 16;
  private static final int MOST_FAMILIES = 16;
  private static final int ROUNDS = 8;

  /** A row for each patch: its pattern, its measures, and its {@link Families#sums}. */
  private record Patches(DMatrixRMaj patterns, DMatrixRMaj measures, DMatrixRMaj sums) {}

  private ClassLearning() {}

  /** At most this many classes. Another seed gives others, so that each stage sees things anew. */
  static Classes learn(Tiling tiling, List<Frame> frames, int count, int seed) {
    List<Patches> parts = draw(tiling, frames, PATCHES_PER_CLASS * (count + 50), seed);
    DMatrixRMaj patterns = join(parts, Patches::patterns);
    DMatrixRMaj measures = join(parts, Patches::measures);
    DMatrixRMaj basis = halfWhitening(patterns);
    DMatrixRMaj codes = Dense.multiplyTransB(patterns, basis);
    double[] strengths = Matrices.rowSquaredNorms(codes);
    for (int i = 0; i < strengths.length; i++) {
      measures.set(i, 0, strengths[i]);
    }
    // Strong patches count for more, as their errors do, but not so much that a few decide.
    Matrices.scaleRows(codes, i -> strengths[i] > 0 ? Math.pow(strengths[i], -0.25) : 0);
    int families = (int) Math.min(MOST_FAMILIES, Math.ceil(Math.sqrt(count / 2.0)));
    DMatrixRMaj lines = nearestLines(codes, count / families, seed);
    return new Classes(
        Matrices.transpose(Matrices.stack(basis, Dense.multiply(lines, basis))),
        basis.numRows,
        new Families(measures, join(parts, Patches::sums)).split(families));
  }

  private static List<Patches> draw(Tiling tiling, List<Frame> frames, int count, int seed) {
    int[][] sheets = tiling.sheets(frames.size());
    int[] anchors = tiling.anchors();
    Patches[] parts = new Patches[sheets.length];
    Parallel.forEachWithWorker(
        sheets.length,
        () -> {
          var sheet = new Sheet(tiling, sheets, true);
          return index -> {
            int[] all = sheet.fill(sheets[index], frames, anchors);
            int[] chosen =
                Seeds.CLUSTERING.stream(seed, index + 1L)
                    .ints(Parallel.parts(count, sheets.length), 0, all.length)
                    .map(i -> all[i])
                    .toArray();
            parts[index] = describe(sheet, chosen);
          };
        });
    return Arrays.asList(parts);
  }

  private static Patches describe(Sheet sheet, int[] anchors) {
    var measures = new DMatrixRMaj(anchors.length, Sheet.MEASURES);
    for (int i = 0; i < anchors.length; i++) {
      sheet.describe(anchors[i], measures.data, i * Sheet.MEASURES);
    }
    int channels = sheet.neighbourhood.channels();
    DMatrixRMaj estimates = sheet.gather(anchors, sheet.estimates());
    DMatrixRMaj disagreements = sheet.gather(anchors, sheet.patch);
    CommonOps_DDRM.subtractEquals(disagreements, estimates);
    return new Patches(
        withoutMeans(sheet.gather(anchors, sheet.pattern), channels),
        measures,
        Families.sums(
            sheet.gather(anchors, sheet.errors()),
            withoutMeans(estimates, channels),
            disagreements));
  }

  private static DMatrixRMaj join(List<Patches> parts, Function<Patches, DMatrixRMaj> field) {
    return Matrices.stack(parts.stream().map(field).toArray(DMatrixRMaj[]::new));
  }

  /** Takes each channel's mean from each row, in place. */
  private static DMatrixRMaj withoutMeans(DMatrixRMaj rows, int channels) {
    for (int row = 0; row < rows.numRows; row++) {
      int end = (row + 1) * rows.numCols;
      for (int from = row * rows.numCols, c = 0; c < channels; c++) {
        double sum = 0;
        for (int j = from + c; j < end; j += channels) {
          sum += rows.data[j];
        }
        for (int j = from + c; j < end; j += channels) {
          rows.data[j] -= sum * channels / rows.numCols;
        }
      }
    }
    return rows;
  }

  /**
   * The leading principal components, weighted halfway to equal variance. Unweighted, every pattern
   * would be a smooth slope, and fully whitened they would follow the noise.
   */
  private static DMatrixRMaj halfWhitening(DMatrixRMaj patterns) {
    Eigenpairs pairs =
        new SymmetricEigen(Dense.columnGram(patterns))
            .leading(Math.min(MOST_COMPONENTS, patterns.numCols));
    double largest = pairs.value(0);
    return Matrices.scaleRows(
        pairs.vectors().copy(),
        i -> pairs.value(i) > 1e-10 * largest ? Math.pow(pairs.value(i) / largest, -0.25) : 0);
  }

  /**
   * Unit vectors along the lines that lie nearest to the codes: k-means, blind to sign and size.
   */
  private static DMatrixRMaj nearestLines(DMatrixRMaj codes, int count, int seed) {
    int length = codes.numCols;
    // A flat patch would start a line of no direction, which nothing ever joins.
    double[] sizes = Matrices.rowSquaredNorms(codes);
    int[] order = Seeds.CLUSTERING.permutation(codes.numRows, seed);
    int[] starts = Arrays.stream(order).filter(i -> sizes[i] > 0).limit(count).toArray();
    DMatrixRMaj lines = normalised(Matrices.selectRows(codes, Arrays.copyOf(starts, count)));
    for (int round = 0; round < ROUNDS; round++) {
      double[] responses = Dense.multiplyTransB(codes, lines).data;
      for (int i = 0; i < codes.numRows; i++) {
        int line = Classes.strongest(responses, i * count, count);
        for (int j = 0; j < length; j++) {
          lines.data[line * length + j] += responses[i * count + line] * codes.data[i * length + j];
        }
      }
      normalised(lines);
    }
    return lines;
  }

  private static DMatrixRMaj normalised(DMatrixRMaj rows) {
    double[] inverses = Vectors.reciprocals(Matrices.rowSquaredNorms(rows));
    return Matrices.scaleRows(rows, i -> Math.sqrt(inverses[i]));
  }
}
