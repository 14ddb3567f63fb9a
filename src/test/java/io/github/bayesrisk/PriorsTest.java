package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("numerics")
class PriorsTest {
  @Test
  void stationaryMomentsAreTheDefinitionWrittenOut() {
    Shape shape = Shape.of(3, 4, 2);
    SimpleMatrix x = SimpleMatrix.wrap(gaussian(7, 24, 1)).plus(3);
    SimpleMatrix averaging = SimpleMatrix.filled(12, 12, 1.0 / 12).kron(SimpleMatrix.identity(2));
    SimpleMatrix means = SimpleMatrix.filled(7, 7, 1.0 / 7).mult(x).mult(averaging);
    SimpleMatrix basis = cosines(3).kron(cosines(4)).kron(SimpleMatrix.identity(2));
    SimpleMatrix coefficients = x.minus(means).mult(basis.transpose());
    SimpleMatrix blocks =
        coefficients
            .transpose()
            .mult(coefficients)
            .divide(7)
            .elementMult(SimpleMatrix.identity(12).kron(SimpleMatrix.ones(2, 2)));
    Moments moments = Moments.stationary(Samples.of(x).withShape(shape));
    assertClose(matrix(1, moments.mean()), means.getRow(0).getDDRM(), 1e-14);
    assertClose(moments.covariance(), basis.transpose().mult(blocks).mult(basis).getDDRM(), 1e-13);
  }

  /**
   * The cosine basis as the eigenvectors of a path's Laplacian, whose signs and order do not matter
   * here.
   */
  private static SimpleMatrix cosines(int length) {
    var differences = new SimpleMatrix(length, length);
    for (int i = 0; i < length - 1; i++) {
      differences.set(i, i, -1);
      differences.set(i, i + 1, 1);
    }
    return differences.svd().getV().transpose();
  }

  /** The first two entries of scikit-learn 1.9's ledoit_wolf and oas. */
  @ParameterizedTest
  @CsvSource({
    "5, 8, 2.551959791859378, 0.6124909960541707, 5.179380744990443, 0.2903122528222093",
    "40, 4, 0.760056143450929, 0.022183025858346615, 1.0237819527536185, 0.020214503295951956"
  })
  void shrinkageAgreesWithScikitLearn(
      int count,
      int size,
      double wolfVariance,
      double wolfCovariance,
      double oasVariance,
      double oasCovariance) {
    Samples x =
        Samples.of(
            matrix(count, Vectors.of(count * size, i -> Math.sin(i * i * 0.37) * (1 + i % size))));
    assertThat(Arrays.copyOf(Moments.ledoitWolf(x).covariance().data, 2))
        .containsExactly(new double[] {wolfVariance, wolfCovariance}, within(1e-12));
    assertThat(Arrays.copyOf(Moments.oas(x).covariance().data, 2))
        .containsExactly(new double[] {oasVariance, oasCovariance}, within(1e-12));
  }

  @Test
  void oneSampleShrinksToNoVariance() {
    Samples one = Samples.of(gaussian(1, 3, 2));
    assertClose(Moments.ledoitWolf(one).covariance(), new DMatrixRMaj(3, 3), 0);
    assertClose(Moments.oas(one).covariance(), new DMatrixRMaj(3, 3), 0);
  }

  @ParameterizedTest
  @CsvSource({"3, 0", "3, 0.3", "30, 0.3", "30, 1"})
  void aBlendWeighsSecondMomentsWhateverTheCounts(int count, double weight) {
    Moments few = Moments.of(Samples.of(SimpleMatrix.wrap(gaussian(4, 10, 3)).plus(2)));
    Moments other = Moments.of(Samples.of(gaussian(count, 10, 4)));
    assertClose(
        few.blend(other, weight).secondMoment(),
        SimpleMatrix.wrap(few.secondMoment())
            .scale(1 - weight)
            .plus(weight, SimpleMatrix.wrap(other.secondMoment()))
            .getDDRM(),
        1e-14);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> few.blend(other, 1.5))
        .withMessage("weight is 1.5, but must be from 0 to 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 50})
  void aRidgeGivesRidgeRegression(int count) {
    SimpleMatrix x = SimpleMatrix.wrap(gaussian(count, 9, 5));
    SimpleMatrix y = SimpleMatrix.wrap(gaussian(count, 3, 6));
    SimpleMatrix expected =
        x.transpose()
            .mult(x)
            .plus(0.3 * count, SimpleMatrix.identity(9))
            .solve(x.transpose().mult(y));
    BayesRisk problem = BayesRisk.fromPairs(Samples.of(x), Samples.of(y), 0.3);
    assertClose(problem.optimalMap().toMatrix(), expected.transpose().getDDRM(), 1e-12);
    assertThat(problem.minimumRisk())
        .isCloseTo(
            Math.pow(x.mult(expected).minus(y).normF(), 2) / count
                + 0.3 * Math.pow(expected.normF(), 2),
            withinPercentage(1e-9));
  }
}
