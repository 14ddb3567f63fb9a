package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.RankSweep;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.graph.FeatureGraph;
import io.github.bayesrisk.graph.GraphTotalVariation;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamedTablesTest {
  private static final List<String> INPUTS = List.of("a", "b", "c", "d", "e", "f");
  private static final List<String> TARGETS = List.of("yield", "purity", "cost");

  private final Samples x = Samples.of(gaussian(80, 6, 1)).withColumnNames(INPUTS);
  private final Samples y =
      Noise.white(0.3)
          .addTo(Samples.of(times(x.toMatrix(), lowRank(6, 3, 2, 2))), 3)
          .withColumnNames(TARGETS);

  @TempDir Path folder;

  private static Samples reversed(Samples samples) {
    List<String> names = new ArrayList<>(samples.columnNames());
    Collections.reverse(names);
    return samples.columns(names.toArray(String[]::new));
  }

  private static Samples inUnits(Samples samples, double[] units) {
    return Samples.of(Matrices.scaleColumns(samples.toMatrix(), units))
        .withColumnNames(samples.columnNames());
  }

  private static List<String> ids(int count) {
    return IntStream.range(0, count).mapToObj(i -> "lot " + i).toList();
  }

  @Test
  void everySavedModelFindsItsColumnsByNameAndKeepsRowLabels() {
    BayesRisk problem = BayesRisk.fromPairs(x, y, 0.01).affine().standardised();
    Samples shuffled = reversed(x.beside(y)).withRowLabels("id", ids(80));
    for (Estimator model :
        List.of(
            problem.optimalMap(2),
            problem.posterior(),
            CrossValidation.fromPairs(x, y, 1).intervals(0.9),
            BayesRisk.denoising(x, Noise.white(0.5)).posterior(),
            MixturePrior.fit(x, 2, 1).estimator(Identity.of(x.shape()), Noise.white(0.5)),
            GraphTotalVariation.lasso().withPenalties(0.1, 0, 0).fit(x, y.columns("cost")))) {
      ModelFiles.write(model, folder.resolve("model.npz"));
      Estimator reloaded = ModelFiles.read(folder.resolve("model.npz"));
      Samples predicted = reloaded.apply(shuffled);
      assertClose(
          predicted.toMatrix(), model.apply(x.withColumnNames(List.of())).toMatrix(), 1e-10);
      assertThat(predicted.columnNames()).isIn(INPUTS, TARGETS, List.of("cost"));
      assertThat(predicted.rowLabels()).isEqualTo(ids(80));
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> reloaded.apply(x.withColumnNames(List.of("a", "b", "c", "d", "e", "g"))))
          .withMessageContaining("'f'");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 40})
  void joiningMatchesColumnsByName(int count) {
    Samples first = x.slice(0, count);
    Samples second = x.slice(count, 2 * count);
    Moments own = Moments.of(first);
    assertClose(
        Samples.concat(List.of(first, reversed(second))).toMatrix(),
        x.slice(0, 2 * count).toMatrix(),
        0);
    ModelFiles.write(Moments.of(reversed(second)), folder.resolve("moments.npz"));
    for (Moments other :
        List.of(
            Moments.of(reversed(second)),
            ModelFiles.read(folder.resolve("moments.npz"), Moments.class))) {
      assertClose(
          own.merge(other).secondMoment(), Moments.of(x.slice(0, 2 * count)).secondMoment(), 1e-13);
      assertClose(
          own.blend(other, 0.3).covariance(),
          own.blend(Moments.of(second), 0.3).covariance(),
          1e-13);
      assertThat(own.merge(other).columnNames()).isEqualTo(INPUTS);
    }
    assertThat(Metrics.mse(first, reversed(first)).mean()).isZero();
    for (Runnable mismatch :
        List.<Runnable>of(
            () -> own.merge(Moments.of(second.columns("a", "b", "c", "d", "e"))),
            () -> Samples.concat(List.of(first.columns("a", "b", "c", "d", "e"), second)),
            () -> Metrics.mse(first, second.columns("a", "b", "c", "d", "e")))) {
      assertThatIllegalArgumentException().isThrownBy(mismatch::run).withMessageContaining("'f'");
    }
  }

  @Property(seed = "1", tries = 8)
  void predictionsAndIntervalsDoNotDependOnUnits(@ForAll long seed) {
    double[] inputUnits =
        Arrays.stream(gaussian(1, 6, seed).data).map(z -> Math.pow(10, 3 * z)).toArray();
    double[] targetUnits =
        Arrays.stream(gaussian(1, 3, ~seed).data).map(z -> Math.pow(10, 3 * z)).toArray();
    CrossValidation plain = CrossValidation.fromPairs(x, y, 1);
    CrossValidation scaled =
        CrossValidation.fromPairs(inUnits(x, inputUnits), inUnits(y, targetUnits), 1);
    double[] back = Vectors.reciprocals(targetUnits);
    assertThat(scaled.rank()).isEqualTo(plain.rank());
    assertClose(
        inUnits(scaled.map().apply(inUnits(x, inputUnits)), back).toMatrix(),
        plain.map().apply(x).toMatrix(),
        1e-9);
    assertClose(
        Matrices.scaleColumns(Matrices.rowView(scaled.intervals(0.9).halfWidths()), back),
        Matrices.rowView(plain.intervals(0.9).halfWidths()),
        1e-9);
  }

  @Test
  void aStandardisedProblemIsThePlainOneOnStandardisedColumns() {
    double[] targetUnits = {1e4, 1, 1e-3};
    Samples targets = inUnits(y, targetUnits);
    Function<Samples, double[]> gains =
        samples ->
            Arrays.stream(Matrices.diagonal(Moments.of(samples).covariance()))
                .map(v -> 1 / Math.sqrt(v))
                .toArray();
    Samples whiteInputs = inUnits(x, gains.apply(x));
    Samples whiteTargets = inUnits(targets, gains.apply(targets));
    BayesRisk byHand = BayesRisk.fromPairs(whiteInputs, whiteTargets, 0.1).affine();
    BayesRisk problem = BayesRisk.fromPairs(x, targets).standardised().withRidge(0.1).affine();
    LowRankMap map = problem.optimalMap(1);
    assertClose(
        inUnits(map.apply(x), gains.apply(targets)).toMatrix(),
        byHand.optimalMap(1).apply(whiteInputs).toMatrix(),
        1e-10);
    assertThat(problem.risk(map)).isCloseTo(byHand.minimumRisk(1), withinPercentage(1e-8));
    assertThat(problem.heldOutRisk(1)).isCloseTo(byHand.heldOutRisk(1), withinPercentage(1e-6));
    assertClose(
        Matrices.scaleColumns(Matrices.rowView(problem.errorBars(map)), gains.apply(targets)),
        Matrices.rowView(byHand.errorBars(byHand.optimalMap(1))),
        1e-8);
    assertThat(RankSweep.of(problem, reversed(x), targets, 1, 2).heldOutErrors(RankSweep.OPTIMAL))
        .containsExactly(
            RankSweep.of(byHand, whiteInputs, whiteTargets, 1, 2).heldOutErrors(RankSweep.OPTIMAL),
            within(1e-10));
  }

  @Test
  void resultsReadAsTables() {
    Samples inputs =
        Samples.of(TestMatrices.matrix(4, 0, 0, 1, 0, 0, 1, 1, 1))
            .withColumnNames(List.of("heat", "time"));
    Samples targets =
        Samples.of(TestMatrices.matrix(4, 5, 7, 2, 4)).withColumnNames(List.of("yield"));
    assertThat(BayesRisk.fromPairs(inputs, targets).affine().optimalMap().coefficients().toText())
        .isEqualTo(
            "term          yield\nintercept    5.0000\nheat         2.0000\ntime        -3.0000");
    // The truth's sum of squares about 4.5 is 13, and the estimates miss by 1 twice.
    assertThat(
            Metrics.rSquaredOfEach(targets, Samples.of(TestMatrices.matrix(4, 6, 7, 2, 3))).get(0))
        .containsExactly(new double[] {1 - 2.0 / 13}, within(1e-15));
  }

  @Test
  void anIntervalIsAnOrderStatisticOfTheResiduals() {
    LowRankMap doubling = LowRankMap.of(TestMatrices.matrix(1, 2));
    Samples residuals = Samples.of(TestMatrices.matrix(9, 3, -1, 9, -8, 2, 7, -4, 6, 5));
    assertThat(
            PredictionIntervals.of(doubling, 0.8, residuals)
                .predict(Samples.of(TestMatrices.matrix(1, 10)))
                .get(0))
        .containsExactly(20, 12, 28);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PredictionIntervals.of(doubling, 0.95, residuals))
        .withMessageContaining("0.900");
    assertThat(PredictionIntervals.of(doubling, 0.900, residuals).halfWidths()).containsExactly(9);
  }

  @Test
  void labelledRowsArePairedByLabelAndAnUnnamedIndexMustAgree() {
    Samples inputs = x.withRowLabels("id", ids(80));
    Samples targets = y.withRowLabels("id", ids(80)).shuffle(1);
    assertClose(
        BayesRisk.fromPairs(inputs, targets).optimalMap().toMatrix(),
        BayesRisk.fromPairs(x, y).optimalMap().toMatrix(),
        1e-13);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> inputs.slice(0, 79).pairedWith(targets))
        .withMessageContaining("'lot 79'");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> inputs.pairedWith(targets.withRowLabels("", targets.rowLabels())))
        .withMessageContaining("ambiguous");
  }

  @Test
  void aGraphFitReportsItsClustersByName() {
    DMatrixRMaj rows = gaussian(60, 6, 1);
    IntStream.range(0, 60).forEach(i -> rows.set(i, 4, rows.get(i, 1) + 0.05 * rows.get(i, 4)));
    Samples features = Samples.of(rows).withColumnNames(INPUTS);
    Samples target = Samples.of(times(rows, TestMatrices.matrix(6, 0, 1, 0, 0, 1, 0)));
    var regression =
        GraphTotalVariation.of(FeatureGraph.fromCorrelation(Moments.of(features), 0.9));
    assertThat(
            regression.withPenalties(0.1, 0.5, 0).fit(reversed(features), target).namedClusters())
        .containsExactly(List.of("b", "e"));
    assertThat(
            regression
                .crossValidate(reversed(features), target, Folds.random(3, 1))
                .fit()
                .featureNames())
        .isEqualTo(INPUTS);
  }
}
