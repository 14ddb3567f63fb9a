package io.github.bayesrisk.graph;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.minus;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.io.TableFormat;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.NormOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphWorkflowTest {
  /** The figures come from CVXPY with Clarabel; selected is above 1e-9 at a tolerance of 1e-13. */
  @ParameterizedTest
  @CsvSource({
    "0.5, 27384, 0.0004, 0, 0.0558632220, 38",
    "0.5, 27384, 0.0004, 0.001, 0.0591206718, 445",
    "0.7, 7051, 0.0004, 0, 0.0387494139, 31",
    "0.7, 7051, 0.0004, 0.001, 0.0398988551, 41",
    "0.7, 7051, 0, 0, 0.0330576170, 27"
  })
  void theClimateObjectivesAreMatched(
      double threshold, int edges, double tv, double smoothness, double objective, int selected) {
    TableFormat format = TableFormat.auto().withHeader();
    Samples x = SampleFiles.read(TestData.real("climate/X_obs.csv"), format).slice(0, 50);
    double[] y =
        SampleFiles.read(TestData.real("climate/y_avg.csv"), format).slice(0, 50).toMatrix().data;
    FeatureGraph graph = FeatureGraph.fromCorrelation(Moments.of(x), threshold);
    GraphFit fit =
        GraphTotalVariation.of(graph)
            .withPenalties(0.0103, tv, smoothness)
            .withWeights(
                IntStream.rangeClosed(1, 50).mapToDouble(t -> Math.pow(0.9, 50 - t)).toArray())
            .fit(x.toMatrix(), y);
    assertThat(graph.edgeCount()).isEqualTo(edges);
    assertThat(fit.convergence().objective()).isCloseTo(objective, withinPercentage(1e-4));
    assertThat(Arrays.stream(fit.coefficients()).filter(value -> value != 0).count())
        .isEqualTo(selected);
  }

  @Test
  void aChainOfTwentyThousandFitsInASmallHeap() throws Exception {
    assertThat(Double.parseDouble(ChildJvm.run(List.of("-Xmx128m"), jar -> true, LongChain.class)))
        .isLessThan(0.02);
  }

  static final class LongChain {
    public static void main(String[] arguments) {
      int p = 20_000;
      var graph =
          FeatureGraph.fromEdges(
              p, IntStream.range(1, p).mapToObj(j -> new FeatureGraph.Edge(j - 1, j, 1)).toList());
      var truth = new DMatrixRMaj(p, 1);
      Arrays.fill(truth.data, 5000, 7000, 1);
      DMatrixRMaj x = gaussian(60, p, 1);
      double[] beta =
          GraphTotalVariation.of(graph)
              .withPenalties(1e-4, 1, 0)
              .fit(x, times(x, truth).data)
              .coefficients();
      System.out.println(
          NormOps_DDRM.normF(minus(new DMatrixRMaj(beta), truth)) / NormOps_DDRM.normF(truth));
    }
  }

  @Test
  void timeOrderedFoldsNeverSeeTheFutureAndRandomOnesHoldOutEachSampleOnce() {
    List<Folds.Fold> ordered = Folds.timeOrdered(2).split(7);
    assertThat(ordered)
        .map(Folds.Fold::train)
        .containsExactly(new int[] {0, 1, 2}, new int[] {0, 1, 2, 3, 4});
    assertThat(ordered).map(Folds.Fold::test).containsExactly(new int[] {3, 4}, new int[] {5, 6});
    List<Folds.Fold> random = Folds.random(3, 1).split(7);
    assertThat(random.stream().flatMapToInt(fold -> Arrays.stream(fold.test())).sorted())
        .containsExactly(0, 1, 2, 3, 4, 5, 6);
    assertThat(random)
        .allSatisfy(
            fold ->
                assertThat(fold.train())
                    .doesNotContain(fold.test())
                    .hasSize(7 - fold.test().length));
    assertThatThrownBy(() -> Folds.timeOrdered(3).split(3))
        .hasMessageContaining("at least 4 for 3 time-ordered folds");
  }

  @Test
  void heldOutErrorsMatchTheHandCalculation() {
    // Fitted to (1, 4), the lasso's β is 4 − penalty / 2, and it is scored on (2, 6).
    PenaltyChoice choice =
        GraphTotalVariation.lasso()
            .crossValidate(
                matrix(2, 1, 2),
                new double[] {4, 6},
                Folds.timeOrdered(1),
                List.of(new Penalties(6, 0, 0), new Penalties(2, 0, 0)));
    assertThat(choice.heldOutErrors().values()).containsExactly(16.0, 0.0);
    assertThat(choice.heldOutError()).isZero();
    assertThat(choice.fit().penalties().lasso()).isEqualTo(2);
  }

  @Test
  void crossValidationRecoversClustersThatTheLassoBreaksUp(@TempDir Path folder) {
    DMatrixRMaj factors = gaussian(530, 5, 1);
    DMatrixRMaj all = gaussian(530, 40, 2);
    Arrays.setAll(all.data, at -> 0.2 * all.data[at] + factors.data[at / 8]);
    var truth = new DMatrixRMaj(40, 1);
    Arrays.fill(truth.data, 8, 16, 1);
    Samples observed = Samples.of(all).slice(0, 30);
    DMatrixRMaj x = observed.toMatrix();
    double[] y = minus(times(x, truth), gaussian(30, 1, 3)).data;
    FeatureGraph graph =
        FeatureGraph.fromCorrelation(Moments.of(Samples.of(all).slice(30, 530)), 0.5);
    // On so few samples the choice depends on the folds: about half of all seeds pick the lasso.
    GraphFit fit =
        GraphTotalVariation.of(graph).withIntercept().crossValidate(x, y, Folds.random(5, 2)).fit();
    GraphFit lasso =
        GraphTotalVariation.lasso().withIntercept().crossValidate(x, y, Folds.random(5, 2)).fit();
    assertThat(NormOps_DDRM.normF(minus(new DMatrixRMaj(fit.coefficients()), truth)))
        .isLessThan(NormOps_DDRM.normF(minus(new DMatrixRMaj(lasso.coefficients()), truth)) / 3);

    ModelFiles.write(fit, folder.resolve("fit.npz"));
    GraphFit reloaded = ModelFiles.read(folder.resolve("fit.npz"), GraphFit.class);
    assertThat(reloaded).usingRecursiveComparison().isEqualTo(fit);
    assertThat(reloaded.apply(observed).toMatrix().data).isEqualTo(fit.predict(x));
    assertThat(Metrics.rSquared(Samples.of(new DMatrixRMaj(y)), fit.apply(observed)))
        .isCloseTo(fit.rSquared(x, y), within(1e-12));
  }

  @Test
  void aFileOfVersionOneStillOpens() {
    GraphFit fit = ModelFiles.read(TestData.resource("models/regression-v1.npz"), GraphFit.class);
    // Coefficients (2, 0, −2) and intercept 0.5.
    assertThat(fit.predict(matrix(2, 1, 9, 0, 0, 9, 1))).containsExactly(2.5, -1.5);
    assertThat(fit.rSquared(matrix(2, 1, 9, 0, 0, 9, 1), new double[] {1.5, -0.5})).isZero();
    assertThat(fit.clusters()).containsExactly(List.of(0, 2));
    assertThat(fit.penalties()).isEqualTo(new Penalties(1, 2, 3));
    assertThat(fit.convergence()).isEqualTo(new Convergence(4, 1e-9, 5));
  }
}
