package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.orthonormal;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.ModelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("numerics")
class HeldOutRiskTest {
  private static final Shape SHAPE = Shape.of(6, 5);
  private static final ForwardOperator BLUR = GaussianBlur.of(SHAPE, 3, 1);

  /** Gaussian samples whose variances fall as 1 / k², about a mean of 1. */
  private static Samples signals(int count, long seed) {
    DMatrixRMaj root = Matrices.scaleRows(orthonormal(30, 30, 0), k -> 1.0 / (1 + k));
    return Samples.of(SimpleMatrix.wrap(times(gaussian(count, 30, seed), root)).plus(1))
        .withShape(SHAPE);
  }

  /** By a new fit without each run of {@code group} samples, scored on those without noise. */
  private static double byRefitting(
      Samples inputs, Samples targets, int group, Function<int[], LowRankMap> fit) {
    return IntStream.range(0, inputs.count() / group)
        .mapToDouble(
            k -> {
              LowRankMap map =
                  fit.apply(
                      IntStream.range(0, inputs.count()).filter(i -> i / group != k).toArray());
              return Metrics.squaredError(
                      targets.slice(k * group, (k + 1) * group),
                      map.apply(inputs.slice(k * group, (k + 1) * group)))
                  .mean();
            })
        .average()
        .orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({
    "12, 1, 0.1, true",
    "12, 3, 0.1, false",
    "48, 1, 0.1, true",
    "48, 4, 0.1, false",
    "12, 1, 0, true",
    "12, 2, 0, false",
    "240, 80, 0.1, true"
  })
  void isTheErrorOfFittingAgainWithoutEachGroup(
      int count, int group, double sigma, boolean affine) {
    Samples x =
        signals(count, 1).withGroups(IntStream.range(0, count).map(i -> i / group).toArray());
    BiFunction<Samples, Double, BayesRisk> problem =
        (some, noise) -> {
          BayesRisk linear = BayesRisk.inverse(Moments.of(some), BLUR, Noise.white(noise));
          return affine ? linear.affine() : linear;
        };
    // The samples that remain keep their weight of 1 / N, which is as if the noise were stronger.
    double stronger = sigma * Math.sqrt((double) count / (count - group));
    double expected =
        byRefitting(
                BLUR.apply(x),
                x,
                group,
                kept -> problem.apply(x.select(kept), stronger).optimalMap())
            + sigma * sigma * Matrices.squaredNorm(problem.apply(x, sigma).optimalMap().toMatrix());
    assertThat(problem.apply(x, sigma).heldOutRisk()).isCloseTo(expected, withinPercentage(0.01));
  }

  @ParameterizedTest
  @CsvSource({"20, 0.5", "60, 0", "60, 0.5"})
  void ofPairsLeavesTheRidgeOut(int count, double ridge) {
    Samples x = signals(count, 1);
    Samples y = Noise.white(0.3).addTo(Samples.of(times(x.toMatrix(), gaussian(30, 4, 2))), 3);
    double expected =
        byRefitting(
            x,
            y,
            1,
            kept ->
                BayesRisk.fromPairs(x.select(kept), y.select(kept), ridge * count / (count - 1))
                    .affine()
                    .optimalMap());
    assertThat(BayesRisk.fromPairs(x, y, ridge).affine().heldOutRisk())
        .isCloseTo(expected, withinPercentage(0.01));
  }

  @ParameterizedTest
  @CsvSource({"10, 0.1", "20, 0.1", "20, 0"})
  void repeatedSamplesChangeNothing(int count, double sigma) {
    Samples once = signals(count, 1);
    Samples twice = Samples.concat(List.of(once, once));
    Noise noise = Noise.white(sigma);
    double expected = BayesRisk.inverse(Moments.of(once), BLUR, noise).affine().heldOutRisk();
    for (Moments moments : List.of(Moments.of(twice), Moments.of(once).merge(Moments.of(once)))) {
      assertThat(BayesRisk.inverse(moments, BLUR, noise).affine().heldOutRisk())
          .isCloseTo(expected, withinPercentage(0.01));
    }
  }

  /** Averaged over training sets, since the estimate from one of them has a scatter of its own. */
  @ParameterizedTest
  @CsvSource({
    "20, 5, false",
    "20, 30, false",
    "20, 5, true",
    "20, 30, true",
    "60, 10, true",
    "60, 30, true",
    "2000, 10, false"
  })
  void isTheRealRiskOnAverageEvenFromTheCovarianceAlone(
      int count, int rank, boolean saved, @TempDir Path folder) {
    Noise noise = Noise.white(0.05);
    Moments truth = Moments.of(signals(5000, 99));
    double stated = 0;
    double real = 0;
    for (int seed = 1; seed <= (count > 100 ? 1 : 12); seed++) {
      Moments moments = Moments.of(signals(count, seed));
      if (saved) {
        ModelFiles.write(moments, folder.resolve("moments.npz"));
        moments = ModelFiles.read(folder.resolve("moments.npz"), Moments.class);
      }
      BayesRisk problem = BayesRisk.inverse(moments, BLUR, noise).affine();
      LowRankMap map = problem.optimalMap(rank);
      double[] bars = problem.errorBars(map);
      assertThat(Vectors.dot(bars, bars))
          .isCloseTo(problem.heldOutRisk(rank), withinPercentage(1e-6));
      stated += problem.heldOutRisk(rank);
      real += BayesRisk.inverse(truth, BLUR, noise).risk(map);
    }
    assertThat(stated).isCloseTo(real, withinPercentage(8));
  }

  @Test
  void givenMomentsAreExactAndOneSampleIsRefused() {
    Moments given = Moments.of(new double[] {0}, TestMatrices.matrix(1, 3));
    assertThat(BayesRisk.denoising(given, Noise.white(1)).heldOutRisk())
        .isCloseTo(0.75, within(1e-15));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> BayesRisk.denoising(Moments.of(signals(1, 1)), Noise.white(1)).heldOutRisk())
        .withMessageContaining("at least 2 samples");
  }
}
