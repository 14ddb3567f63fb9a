package io.github.bayesrisk.mixture;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.orthonormal;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.io.ModelFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MixtureTest {
  @TempDir Path folder;

  private static MixturePrior twoOnALine() {
    return MixturePrior.of(
        List.of(
            Moments.of(new double[] {0}, matrix(1, 1)), Moments.of(new double[] {4}, matrix(1, 3))),
        1,
        3);
  }

  /**
   * With unit noise, y = 1 has variance 2 or 4, and the components estimate 1/2 or 7/4 with
   * variance 1/2 or 3/4.
   */
  private static void assertMatchesHandCalculation(MixtureEstimator estimator) {
    double first = Math.exp(-1.0 / 4) / Math.sqrt(2);
    double share = first / (first + 3 * Math.exp(-9.0 / 8) / 2);
    Samples y = Samples.of(matrix(1, 1));
    assertThat(estimator.weights(y).get(0))
        .containsExactly(new double[] {share, 1 - share}, within(1e-14));
    assertThat(estimator.apply(y).get(0)[0])
        .isCloseTo(share * 0.5 + (1 - share) * 1.75, within(1e-14));
    assertThat(estimator.errorBars(y).get(0)[0])
        .isCloseTo(
            Math.sqrt(share * 0.5 + (1 - share) * 0.75 + share * (1 - share) * 1.25 * 1.25),
            within(1e-14));
  }

  @Test
  void thePosteriorMatchesHandCalculationEvenFarOut() {
    MixtureEstimator estimator = twoOnALine().estimator(Identity.of(Shape.of(1)), Noise.white(1));
    assertMatchesHandCalculation(estimator);
    assertThat(estimator.weights(Samples.of(matrix(1, 1e6))).get(0)).containsExactly(0, 1);
  }

  /** With 150 values there are three stages, in which far components are dropped. */
  @Property(tries = 3, seed = "1")
  void weightsAreThoseOfTheDensitiesWhicheverComponentsAreDropped(@ForAll long seed) {
    int size = 150;
    List<Samples> sets =
        IntStream.range(0, 6)
            .mapToObj(k -> Samples.of(lowRank(20, size, 3, seed + k / 2)).slice(k % 2, 19 + k % 2))
            .toList();
    List<Moments> parts = sets.stream().map(Moments::of).toList();
    Samples y =
        Noise.white(0.5)
            .addTo(Samples.concat(sets.stream().map(set -> set.slice(0, 2)).toList()), seed);
    var expected = new DMatrixRMaj(y.count(), parts.size());
    for (int k = 0; k < parts.size(); k++) {
      SimpleMatrix covariance =
          SimpleMatrix.wrap(parts.get(k).covariance()).scale(4).plus(SimpleMatrix.identity(size));
      SimpleMatrix inverse = covariance.invert();
      double logScale = Math.log(covariance.determinant());
      for (int i = 0; i < y.count(); i++) {
        SimpleMatrix gap = new SimpleMatrix(y.get(i)).minus(new SimpleMatrix(parts.get(k).mean()));
        expected.set(i, k, Math.exp(-(logScale + 4 * gap.dot(inverse.mult(gap))) / 2));
      }
    }
    double[] totals = CommonOps_DDRM.sumRows(expected, null).data;
    DMatrixRMaj weights =
        MixturePrior.of(parts, 1, 1, 1, 1, 1, 1)
            .estimator(Identity.of(y.shape()), Noise.white(0.5))
            .weights(y)
            .toMatrix();
    assertClose(weights, Matrices.scaleRows(expected, i -> 1 / totals[i]), 1e-9);
    assertThat(weights.data).contains(0);
  }

  @Test
  void anInterruptStopsTheMakingOfAnEstimator() {
    MixturePrior prior = twoOnALine();
    var identity = Identity.of(Shape.of(1));
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> prior.estimator(identity, Noise.white(1)))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertMatchesHandCalculation(prior.estimator(identity, Noise.white(1)));
  }

  @Test
  void aFileOfVersionOneStillOpens() {
    assertMatchesHandCalculation(
        ModelFiles.read(TestData.resource("models/mixture-v1.npz"), MixtureEstimator.class));
  }

  @Property(seed = "1")
  void aUnionOfSubspacesIsRecoveredByTheMixtureAndByNoLinearMap(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int dimension) {
    int measurements = 2 * dimension + 1;
    var operator = MatrixOperator.of(transposed(orthonormal(20, measurements, seed)));
    List<Samples> parts =
        IntStream.range(0, 4)
            .mapToObj(k -> Samples.of(lowRank(30, 20, dimension, seed + k + 1)))
            .toList();
    Samples all = Samples.concat(parts);
    MixturePrior prior = MixturePrior.of(parts.stream().map(Moments::of).toList(), 1, 1, 1, 1);
    assertClose(
        prior.estimator(operator, Noise.none()).apply(operator.apply(all)).toMatrix(),
        all.toMatrix(),
        1e-10);
    BayesRisk linear = BayesRisk.inverse(Moments.of(all), operator, Noise.none());
    assertThat(linear.minimumRisk()).isGreaterThan(0.01 * linear.minimumRisk(0));
  }

  @ParameterizedTest
  @CsvSource({
    "1e-5, false",
    "1e-6, false",
    "1e-7, false",
    "1e-10, false",
    "1e-14, false",
    "0, true",
    "1e-10, true",
    "1e-7, true"
  })
  void faintNoiseOrSinglePrecisionLeavesTheTrueSubspaceItsWeight(double sigma, boolean floats) {
    DMatrixRMaj basis = gaussian(3, 10, 1);
    Moments subspace = Moments.of(new double[10], times(transposed(basis), basis));
    Moments sphere = Moments.of(new double[10], CommonOps_DDRM.identity(10));
    var operator = MatrixOperator.of(gaussian(6, 10, 2));
    Noise noise = Noise.white(sigma);
    DMatrixRMaj observed =
        noise.addTo(operator.apply(Samples.of(times(gaussian(50, 3, 3), basis))), 4).toMatrix();
    Arrays.setAll(observed.data, at -> floats ? (float) observed.data[at] : observed.data[at]);
    MixtureEstimator estimator =
        MixturePrior.of(List.of(subspace, sphere), 1, 1).estimator(operator, noise);
    assertThat(Arrays.stream(estimator.weights(Samples.of(observed)).column(0)))
        .allMatch(weight -> weight > 1 - 1e-9);
    assertThat(
            Arrays.stream(
                estimator.weights(operator.apply(Samples.of(gaussian(50, 10, 5)))).column(0)))
        .allMatch(weight -> weight < 1e-9);
  }

  @Test
  void withoutNoiseTheLowerFlatWinsOnlyOnItself() {
    MixturePrior prior =
        MixturePrior.of(
            List.of(
                Moments.of(new double[2], CommonOps_DDRM.identity(2)),
                Moments.of(new double[2], matrix(2, 1, 1, 1, 1))),
            9,
            1);
    assertClose(
        prior
            .estimator(Identity.of(Shape.of(2)), Noise.none())
            .weights(Samples.of(matrix(2, 0.3, 0.3, 0.3, 0.31)))
            .toMatrix(),
        matrix(2, 0, 1, 1, 0),
        0);
  }

  @Test
  void fittingFindsSubspacesThatShareACentre() {
    Samples.Split data =
        Samples.concat(
                IntStream.range(0, 3).mapToObj(k -> Samples.of(lowRank(1000, 20, 2, k))).toList())
            .shuffle(1)
            .split(0.9);
    var operator = MatrixOperator.of(transposed(orthonormal(20, 5, 9)));
    Comparison comparison =
        Comparison.of(
            data.test(),
            operator,
            Noise.white(0.01),
            1,
            Map.of(
                "mixture",
                    MixturePrior.fit(data.train(), 6, 1).estimator(operator, Noise.white(0.01)),
                "one",
                    BayesRisk.inverse(Moments.of(data.train()), operator, Noise.white(0.01))
                        .affine()
                        .optimalMap()));
    assertThat(comparison.psnr("mixture").median())
        .isGreaterThan(comparison.psnr("one").median() + 10);
  }

  @Test
  void oneComponentIsTheAffineMapAtAnyRank() {
    Samples images = Phantoms.generate(200, 6, 6, 1);
    var blur = GaussianBlur.of(images.shape(), 3, 1);
    assertClose(
        MixturePrior.fit(images, 1, 1)
            .estimator(blur, Noise.white(0.1), 4)
            .apply(images)
            .toMatrix(),
        BayesRisk.inverse(Moments.of(images), blur, Noise.white(0.1))
            .affine()
            .optimalMap(4)
            .apply(images)
            .toMatrix(),
        1e-10);
  }

  @ParameterizedTest
  @CsvSource({"1, 12", "3, 12", "12, 12", "12, 7"})
  void tinyAndEmptyClustersStillReproduceTheirSamplesWithoutNoise(int distinct, int components) {
    Samples images =
        Samples.concat(Collections.nCopies(12 / distinct, Phantoms.generate(distinct, 8, 8, 2)));
    MixturePrior prior = MixturePrior.fit(images, components, 1);
    assertThat(prior.weights().length).isBetween(1, distinct);
    var box = Inpainting.centralBox(images.shape(), 2, 2);
    assertClose(
        prior.estimator(box, Noise.none()).apply(box.apply(images)).toMatrix(),
        images.toMatrix(),
        1e-8);
  }

  @Test
  void aReloadedEstimatorGivesIdenticalOutput() {
    Samples images = Phantoms.generate(300, 8, 8, 3);
    var box = Inpainting.centralBox(images.shape(), 2, 2);
    MixtureEstimator estimator = MixturePrior.fit(images, 3, 1).estimator(box, Noise.none(), 20);
    ModelFiles.write(estimator, folder.resolve("mixture.npz"));
    MixtureEstimator reloaded =
        ModelFiles.read(folder.resolve("mixture.npz"), MixtureEstimator.class);
    Samples observed = box.apply(images);
    assertThat(reloaded.apply(observed).toMatrix().data)
        .isEqualTo(estimator.apply(observed).toMatrix().data);
    assertThat(reloaded.errorBars(observed).toMatrix().data)
        .isEqualTo(estimator.errorBars(observed).toMatrix().data);
    assertThat(MixturePrior.fit(images, 3, 1).weights())
        .isEqualTo(MixturePrior.fit(images, 3, 1).weights());
  }
}
