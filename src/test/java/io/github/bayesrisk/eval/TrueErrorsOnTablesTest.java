package io.github.bayesrisk.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.TestMatrices;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.ModelFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stated errors and intervals against the real ones, on tables whose rows are not alike. */
class TrueErrorsOnTablesTest {
  private static final int ROWS = 120;
  private static final int TARGETS = 3;
  private static final int SEEDS = 12;

  @TempDir Path folder;

  private enum Rows {
    INDEPENDENT(20, 200),
    RUN_THREE_TIMES(100, 200),
    A_WALK(60, ROWS / 5),
    NEW_ONES_WIDER(40, 200);

    final int inputs;
    final int unseen;

    Rows(int inputs, int unseen) {
      this.inputs = inputs;
      this.unseen = unseen;
    }

    Samples.Pairs draw(int seed) {
      DMatrixRMaj x = TestMatrices.gaussian(ROWS + unseen, inputs, 3L * seed);
      DMatrixRMaj y = TestMatrices.gaussian(ROWS + unseen, TARGETS, 3L * seed + 1);
      for (int i = 1; i < x.numRows; i++) {
        for (int j = 0; j < inputs; j++) {
          double step = x.get(i, j);
          x.set(
              i,
              j,
              switch (this) {
                case INDEPENDENT -> step;
                case RUN_THREE_TIMES -> i < ROWS && i % 3 > 0 ? x.get(i - 1, j) : step;
                case A_WALK -> x.get(i - 1, j) + step;
                case NEW_ONES_WIDER -> i < ROWS ? step : 5 * step;
              });
        }
        for (int j = 0; this == A_WALK && j < TARGETS; j++) {
          y.add(i, j, y.get(i - 1, j));
        }
      }
      CommonOps_DDRM.multAdd(0.5, x, TestMatrices.gaussian(inputs, TARGETS, 3L * seed + 2), y);
      return new Samples.Pairs(Samples.of(x), Samples.of(y));
    }
  }

  private static CrossValidation fit(Samples.Pairs all) {
    return CrossValidation.fromPairs(all.inputs().slice(0, ROWS), all.targets().slice(0, ROWS), 1);
  }

  @ParameterizedTest
  @EnumSource(Rows.class)
  void intervalsCoverAndTheStatedErrorIsTheRealOne(Rows rows) {
    double covered = 0;
    double stated = 0;
    double real = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Samples.Pairs all = rows.draw(seed);
      CrossValidation fit = fit(all);
      Samples inputs = all.inputs().slice(ROWS, ROWS + rows.unseen);
      Samples truth = all.targets().slice(ROWS, ROWS + rows.unseen);
      double[] bounds = fit.intervals(0.95).predict(inputs).toMatrix().data;
      double[] values = truth.toMatrix().data;
      covered +=
          IntStream.range(0, values.length)
              .mapToDouble(
                  i -> bounds[3 * i + 1] <= values[i] && values[i] <= bounds[3 * i + 2] ? 1 : 0)
              .average()
              .orElseThrow();
      stated += fit.heldOutError();
      real += Metrics.squaredError(truth, fit.apply(inputs)).mean();
      assertThat(fit.map().description().contains("drift")).isEqualTo(rows == Rows.A_WALK);
    }
    assertThat(covered / SEEDS).isBetween(0.88, 0.98);
    if (rows != Rows.NEW_ONES_WIDER) {
      assertThat(real / stated).isBetween(1 / 1.5, 1.5);
    }
  }

  @Test
  void aTableThatIsOnlySortedIsNoTimeSeries() {
    double[][] rows = new double[ROWS][];
    DMatrixRMaj noise = TestMatrices.gaussian(ROWS, 4, 1);
    Arrays.setAll(rows, i -> Vectors.of(4, j -> Math.floor(i / 40.0) + 0.2 * noise.get(i, j)));
    assertThat(TimeSeries.isOne(new Samples.Pairs(Samples.of(rows), Samples.of(rows)))).isFalse();
  }

  /** For least squares on one input, the leverage of a row is (x − mean)² / Σ(xᵢ − mean)². */
  @Test
  void savedIntervalsWidenByTheTextbooksLeverage() {
    Samples x = Samples.of(new double[][] {Vectors.of(21, i -> i - 10)}).transposed();
    Samples y =
        Samples.of(new double[][] {Vectors.of(21, i -> 2 * i + 1e-3 * Math.sin(i * i))})
            .transposed();
    PredictionIntervals fitted = CrossValidation.fromPairs(x, y, 1).intervals(0.9);
    ModelFiles.write(fitted, folder.resolve("model.npz"));
    for (Path path :
        List.of(folder.resolve("model.npz"), TestData.resource("models/intervals-v3.npz"))) {
      var model = ModelFiles.read(path, PredictionIntervals.class);
      double[] bounds = model.predict(Samples.of(new double[][] {{100}})).get(0);
      assertThat(bounds[0]).isCloseTo(220, within(0.1));
      assertThat((bounds[2] - bounds[0]) / model.halfWidths()[0])
          .isCloseTo(Math.sqrt(1 + 1e4 / 770), within(0.01));
    }
  }
}
