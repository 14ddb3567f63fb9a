package io.github.bayesrisk.eval;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegressionOnHardTablesTest {
  private static final int ROWS = 60;

  private static Samples table(int rows, int columns, ToDoubleBiFunction<Integer, Integer> cell) {
    return Samples.of(
        IntStream.range(0, rows)
            .mapToObj(i -> Vectors.of(columns, j -> cell.applyAsDouble(i, j)))
            .toArray(double[][]::new));
  }

  /** The last is a float's rounding, seen in another unit. */
  @ParameterizedTest
  @CsvSource({
    "0.3, 0.30000000000000004",
    "0.3, 0.30000001192092896",
    "0.3, 0.30000004",
    "91.44, 91.440009"
  })
  void aColumnThatVariesOnlyByRoundingIsConstant(double value, double rounded) {
    DMatrixRMaj random = gaussian(ROWS, 2, 1);
    Samples inputs =
        table(ROWS, 2, (i, j) -> j == 0 ? random.get(i, 0) : i % 3 == 0 ? rounded : value);
    Samples targets = table(ROWS, 1, (i, j) -> 2 * random.get(i, 0) + 0.1 * random.get(i, 1));
    Samples row = Samples.of(new double[][] {{1, 1.03 * value}});
    for (Estimator fit :
        List.of(
            CrossValidation.fromPairs(inputs, targets, 1),
            BayesRisk.fromPairs(inputs, targets).standardised().affine().optimalMap())) {
      assertThat(fit.apply(row).get(0)[0]).isCloseTo(2, within(0.05));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void smallStepsOnALargeOffsetAreStillUsed(boolean whole) {
    DMatrixRMaj random = gaussian(ROWS, 1, 1);
    Samples steps = table(ROWS, 1, (i, j) -> whole ? i % 7 : random.get(i));
    Samples inputs = table(ROWS, 1, (i, j) -> 1e9 + steps.get(i)[0]);
    assertThat(CrossValidation.fromPairs(inputs, steps, 1).heldOutRSquared().get(0)[0])
        .isGreaterThan(0.999);
  }

  @Property(tries = 5, seed = "1")
  void targetsOfNoiseDoNotSpoilOneThatCanBePredicted(@ForAll long seed) {
    DMatrixRMaj x = gaussian(10 * ROWS, 20, seed);
    DMatrixRMaj noise = gaussian(10 * ROWS, 21, seed ^ 0x5DEECE66DL);
    Samples inputs = Samples.of(x);
    Samples targets =
        table(x.numRows, 21, (i, j) -> j == 7 ? 5 + x.get(i, 0) + x.get(i, 1) : noise.get(i, j));
    CrossValidation fit =
        CrossValidation.fromPairs(inputs.slice(0, ROWS), targets.slice(0, ROWS), 1);
    assertThat(fit.heldOutRSquared().get(0)[7]).isGreaterThan(0.999);
    double[] scores =
        Metrics.rSquaredOfEach(
                targets.slice(ROWS, x.numRows), fit.apply(inputs.slice(ROWS, x.numRows)))
            .get(0);
    assertThat(scores[7]).isGreaterThan(0.999);
    // A fit that is close enough for that target would score about −0.5 on the others.
    assertThat((Arrays.stream(scores).sum() - scores[7]) / 20).isGreaterThan(-0.06);
    assertThat(fit.map().description()).contains("a ridge of its own");
  }

  @Test
  void aConstantTargetLeavesTheOthersReported() {
    DMatrixRMaj x = gaussian(ROWS, 3, 1);
    Samples targets = table(ROWS, 3, (i, j) -> j == 0 ? x.get(i, 0) : j == 1 ? 0.7 : 0);
    assertThat(CrossValidation.fromPairs(Samples.of(x), targets, 1).heldOutRSquared().get(0))
        .containsExactly(new double[] {1, 1, 1}, within(1e-6));
    assertThat(Metrics.rSquaredOfEach(targets, targets.scaled(2)).get(0)[1]).isZero();
  }
}
