package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.minus;
import static io.github.bayesrisk.TestMatrices.orthonormal;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("numerics")
class HardInputsTest {
  private static final double[] UNITS = {1e-6, 1e6, 1e-3, 1, 1e3, 1e-5, 1e5, 1e-1};

  /** Fewer samples than dimensions take one route, and more take another. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 50, 100_000})
  void noiseFreeSamplesOnALineGiveTheProjectionOntoIt(int count) {
    DMatrixRMaj direction = matrix(1, 0.1, 0.2, 0.3);
    Moments moments = Moments.of(Samples.of(times(gaussian(count, 1, 1), direction)));
    DMatrixRMaj projection = times(transposed(direction), direction);
    CommonOps_DDRM.divide(projection, 0.14);
    for (ForwardOperator identity : identities(3)) {
      BayesRisk linear = BayesRisk.inverse(moments, identity, Noise.none());
      for (BayesRisk problem : List.of(linear, linear.affine())) {
        for (LowRankMap map :
            List.of(problem.optimalMap(), problem.optimalMap(1), problem.optimalMap(3))) {
          assertThat(map.rank()).isEqualTo(1);
          assertClose(map.toMatrix(), projection, 1e-12);
        }
        assertThat(problem.minimumRisk(1)).isBetween(0.0, 1e-25);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1e-8, 5",
    "1e8, 5",
    "1e-8, 50",
    "1e8, 50",
    "1e-120, 5",
    "1e120, 5",
    "1e-120, 50",
    "1e120, 50"
  })
  void scalingDataAndNoiseAlikeLeavesTheMapUnchanged(double scale, int count) {
    DMatrixRMaj x = gaussian(count, 9, 2);
    var blur = GaussianBlur.of(Shape.of(9), 5, 1);
    Moments scaled = Moments.of(Samples.of(SimpleMatrix.wrap(x).scale(scale)));
    for (double sigma : new double[] {0, 0.1}) {
      assertClose(
          BayesRisk.inverse(scaled, blur, Noise.white(sigma * scale)).optimalMap(3).toMatrix(),
          BayesRisk.inverse(Moments.of(Samples.of(x)), blur, Noise.white(sigma))
              .optimalMap(3)
              .toMatrix(),
          1e-9);
    }
  }

  @ParameterizedTest
  @CsvSource({"8, 200", "8, 8", "40, 200", "40, 20"})
  void noColumnIsDroppedForItsUnits(int size, int count) {
    DMatrixRMaj x = inUnits(times(gaussian(count, size, 3), gaussian(size, size, 4)));
    Moments moments = Moments.of(Samples.of(x));
    List<BayesRisk> problems =
        new ArrayList<>(List.of(BayesRisk.fromPairs(Samples.of(x), Samples.of(x))));
    for (ForwardOperator identity : identities(size)) {
      problems.add(BayesRisk.inverse(moments, identity, Noise.none()));
      problems.add(BayesRisk.forward(moments, identity, Noise.none()));
    }
    for (BayesRisk problem : problems) {
      for (LowRankMap map : List.of(problem.optimalMap(), problem.optimalMap(size))) {
        assertThat(map.rank()).isEqualTo(Math.min(size, count));
        assertEachColumnClose(map.apply(Samples.of(x)).toMatrix(), x, 1e-8);
      }
    }
  }

  @Test
  void regressionRecoversCoefficientsInAnyUnits() {
    DMatrixRMaj plain = gaussian(100, 8, 5);
    DMatrixRMaj coefficients = gaussian(3, 8, 6);
    BayesRisk problem =
        BayesRisk.fromPairs(
            Samples.of(inUnits(plain)), Samples.of(times(plain, transposed(coefficients))));
    assertClose(inUnits(problem.optimalMap().toMatrix()), coefficients, 1e-11);
    assertClose(inUnits(problem.affine().optimalMap(3).toMatrix()), coefficients, 1e-11);
  }

  @Test
  void denoisingShrinksEachColumnInItsOwnUnits() {
    // Independent coordinates with signal and noise of equal size: each is halved, and half is
    // lost.
    double[] variances = Arrays.stream(UNITS).map(unit -> unit * unit).toArray();
    BayesRisk problem =
        BayesRisk.denoising(
            Moments.of(new double[8], CommonOps_DDRM.diag(variances)), Noise.perCoordinate(UNITS));
    LowRankMap map = problem.optimalMap(8);
    double[] errors = problem.expectedSquaredErrors(map);
    for (int j = 0; j < 8; j++) {
      assertThat(map.apply(UNITS)[j]).isCloseTo(UNITS[j] / 2, withinPercentage(1e-8));
      assertThat(errors[j]).isCloseTo(variances[j] / 2, withinPercentage(1e-8));
    }
  }

  @Test
  void aTinyRiskKeepsItsDigits() {
    Moments moments = Moments.of(new double[3], CommonOps_DDRM.diag(1e12, 1e-12, 1));
    assertThat(BayesRisk.autoencoding(moments).minimumRisk(2))
        .isCloseTo(1e-12, withinPercentage(1e-8));
    Moments white = Moments.of(new double[3], CommonOps_DDRM.identity(3));
    BayesRisk problem =
        BayesRisk.inverse(white, MatrixOperator.of(orthonormal(3, 3, 7)), Noise.white(1e-9));
    assertThat(problem.minimumRisk()).isCloseTo(3e-18, withinPercentage(1e-3));
  }

  @Test
  void anIllConditionedOperatorIsInvertedWithoutSquaringItsCondition() {
    double[] singularValues = IntStream.range(0, 10).mapToDouble(i -> Math.pow(10, -i)).toArray();
    DMatrixRMaj f =
        times(orthonormal(10, 10, 8), CommonOps_DDRM.diag(singularValues), orthonormal(10, 10, 9));
    BayesRisk problem =
        BayesRisk.inverse(
            Moments.of(Samples.of(gaussian(100, 10, 10))), MatrixOperator.of(f), Noise.none());
    assertClose(times(problem.optimalMap().toMatrix(), f), CommonOps_DDRM.identity(10), 1e-6);
  }

  @Test
  void polynomialRegressionIsAsAccurateAsQr() {
    double[][] powers = new double[5000][];
    double[][] sums = new double[5000][];
    for (int i = 0; i < powers.length; i++) {
      double t = i / 5000.0;
      powers[i] = IntStream.range(0, 12).mapToDouble(k -> Math.pow(t, k)).toArray();
      sums[i] = new double[] {Arrays.stream(powers[i]).sum()};
    }
    // The condition number is about 1e8, so the normal equations would keep no digit.
    assertClose(
        BayesRisk.fromPairs(Samples.of(powers), Samples.of(sums)).optimalMap().toMatrix(),
        SimpleMatrix.ones(1, 12).getDDRM(),
        1e-6);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 60})
  void aHugeMeanCostsNoAccuracy(int count) {
    DMatrixRMaj x = gaussian(count, 7, 11);
    Arrays.setAll(x.data, i -> Math.rint(1024 * x.data[i]) / 1024);
    Moments near = Moments.of(Samples.of(x));
    Moments far = Moments.of(Samples.of(SimpleMatrix.wrap(x).plus(1e9)));
    var blur = GaussianBlur.of(Shape.of(7), 3, 1);
    BayesRisk linear = BayesRisk.inverse(far, blur, Noise.white(0.1));
    BayesRisk expected = BayesRisk.inverse(near, blur, Noise.white(0.1)).affine();
    assertClose(linear.affine().optimalMap(3).toMatrix(), expected.optimalMap(3).toMatrix(), 1e-10);
    // A linear map spends one rank on the mean, and can do no better than the affine one.
    assertThat(linear.minimumRisk(4)).isBetween(expected.minimumRisk(4), expected.minimumRisk(0));
    assertThat(linear.risk(linear.optimalMap(4)))
        .isCloseTo(linear.minimumRisk(4), withinPercentage(1e-3));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 40})
  void whatTheOperatorCancelsIsNotTakenForInformation(int count) {
    // Each row of F is orthogonal to the line that the samples lie on, but only to rounding.
    DMatrixRMaj x = times(gaussian(count, 1, 12), matrix(1, 0.1, 0.2, 0.3));
    var blind = MatrixOperator.of(matrix(3, 1, 1, -1, 3, 0, -1, 0, 0.3, -0.2));
    BayesRisk problem = BayesRisk.inverse(Moments.of(Samples.of(x)), blind, Noise.none());
    assertThat(problem.optimalMap(2).rank()).isZero();
    assertThat(problem.minimumRisk())
        .isCloseTo(Math.pow(NormOps_DDRM.normF(x), 2) / count, withinPercentage(1e-10));
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 0.1", "20, 0", "20, 0.1"})
  void constantSamplesGiveTheirMean(int count, double sigma) {
    double[] value = {0.1, 0, 0.7};
    Samples same = Samples.of(Collections.nCopies(count, value).toArray(double[][]::new));
    List<BayesRisk> problems = new ArrayList<>(List.of(BayesRisk.fromPairs(same, same)));
    identities(3)
        .forEach(
            identity ->
                problems.add(BayesRisk.inverse(Moments.of(same), identity, Noise.white(sigma))));
    for (BayesRisk problem : problems) {
      for (LowRankMap map :
          List.of(problem.affine().optimalMap(2), problem.affine().optimalMap())) {
        assertThat(map.rank()).isZero();
        assertThat(map.apply(Samples.of(gaussian(2, 3, 13))).get(1)).containsExactly(value);
        assertThat(problem.affine().risk(map)).isZero();
      }
      assertThat(problem.affine().minimumRisk(0)).isZero();
    }
  }

  @Test
  void aWideTargetNeedsNoCovarianceOfItsOwn() {
    DMatrixRMaj x = gaussian(300, 3, 14);
    DMatrixRMaj y = gaussian(300, 400, 15);
    SimpleMatrix expected = SimpleMatrix.wrap(x).solve(SimpleMatrix.wrap(y));
    BayesRisk problem = BayesRisk.fromPairs(Samples.of(x), Samples.of(y));
    assertClose(problem.optimalMap().toMatrix(), expected.transpose().getDDRM(), 1e-12);
    assertThat(problem.minimumRisk())
        .isCloseTo(
            Math.pow(NormOps_DDRM.normF(minus(times(x, expected.getDDRM()), y)), 2) / 300,
            withinPercentage(1e-10));
  }

  /** The operator that the library recognises, and the same matrix where it cannot. */
  private static List<ForwardOperator> identities(int size) {
    return List.of(Identity.of(Shape.of(size)), MatrixOperator.of(CommonOps_DDRM.identity(size)));
  }

  private static DMatrixRMaj inUnits(DMatrixRMaj x) {
    return times(
        x,
        CommonOps_DDRM.diag(
            IntStream.range(0, x.numCols).mapToDouble(j -> UNITS[j % UNITS.length]).toArray()));
  }

  private static void assertEachColumnClose(
      DMatrixRMaj actual, DMatrixRMaj expected, double tolerance) {
    for (int j = 0; j < expected.numCols; j++) {
      assertClose(
          CommonOps_DDRM.extractColumn(actual, j, null),
          CommonOps_DDRM.extractColumn(expected, j, null),
          tolerance);
    }
  }
}
