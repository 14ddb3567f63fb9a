package io.github.bayesrisk.mixture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.io.ModelFiles;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LocalMapsTest {
  private static final Shape SHAPE = Shape.of(40, 40);
  private static final Noise NOISE = Noise.white(0.08);
  private static final Samples CLEAN = balls(24, SHAPE, 1);
  private static final Samples NOISY = NOISE.addTo(CLEAN, 1);
  private static final LocalMaps DENOISER = LocalMaps.fromPairs(NOISY, CLEAN);

  @TempDir Path folder;

  /** Overlapping balls of random colours: edges and walls, on any number of axes. */
  private static Samples balls(int count, Shape shape, long seed) {
    var grid = new Grid(shape.spatialAxes());
    int channels = shape.channels();
    var random = new SplittableRandom(seed);
    var rows = new DMatrixRMaj(count, shape.size());
    for (int i = 0; i < count; i++) {
      for (int ball = 0; ball < 2 + grid.size() / Math.pow(14, grid.axes()); ball++) {
        int[] centre = grid.perAxis(axis -> random.nextInt(grid.length(axis)));
        double radius = ball == 0 ? 1e9 : random.nextDouble(4, 12);
        double[] colour = random.doubles(channels).toArray();
        for (int pixel = 0; pixel < grid.size(); pixel++) {
          double squared = 0;
          for (int axis = 0; axis < grid.axes(); axis++) {
            int distance = grid.coordinate(pixel, axis) - centre[axis];
            squared += distance * distance;
          }
          if (squared < radius * radius) {
            System.arraycopy(colour, 0, rows.data, rows.getIndex(i, pixel * channels), channels);
          }
        }
      }
    }
    return Samples.wrap(rows, shape);
  }

  private static Samples each(Samples samples, DoubleUnaryOperator function) {
    return samples.map(
        samples.shape(),
        () -> (index, in, out) -> Arrays.setAll(out, i -> function.applyAsDouble(in[i])));
  }

  private static double[] values(Samples samples) {
    return samples.toMatrix().data;
  }

  private static double error(Samples truth, Samples estimates) {
    return Metrics.mse(truth, estimates).mean();
  }

  /** The share of the values, among those with the widest bars, that lie within 1.96 bars. */
  private static double coverage(Posterior model, Samples observed, Samples truth, double widest) {
    double[] bars = values(model.errorBars(observed));
    double[] errors = values(model.apply(observed));
    Vectors.addScaled(errors, -1, values(truth));
    return Arrays.stream(Vectors.descendingOrder(bars))
        .limit((long) (widest * bars.length))
        .map(i -> Math.abs(errors[i]) <= 1.96 * bars[i] ? 1 : 0)
        .average()
        .orElseThrow();
  }

  @Test
  void pairsBeatTheBestSingleMapAtAnotherSizeWithTrueErrorBars() {
    Samples truth = balls(6, Shape.of(75, 101), 2);
    Samples observed = NOISE.addTo(truth, 2);
    Estimator single = BayesRisk.inverse(CLEAN, Identity.of(truth.shape()), NOISE).posterior();
    assertThat(error(truth, DENOISER.apply(observed)))
        .isLessThan(0.6 * error(truth, single.apply(observed)));
    // Larger scenes are busier than the examples, so the bars are judged on scenes like those.
    Samples alike = balls(24, SHAPE, 10);
    assertThat(coverage(DENOISER, NOISE.addTo(alike, 10), alike, 1)).isBetween(0.92, 0.97);
    // From so few examples the widest bars vary from fit to fit, by about 2% of coverage.
    Stream<LocalMaps> others =
        IntStream.of(2, 3)
            .mapToObj(
                seed ->
                    LocalMaps.fromPairs(
                        NOISE.addTo(balls(24, SHAPE, seed), seed), balls(24, SHAPE, seed)));
    assertThat(
            Stream.concat(Stream.of(DENOISER), others)
                .mapToDouble(model -> coverage(model, NOISE.addTo(alike, 10), alike, 0.1))
                .average()
                .orElseThrow())
        .isBetween(0.92, 0.97);
    assertThat(DENOISER.toString()).contains("stages of", "dB on held-out examples");
  }

  @Test
  void drawsAndTheBarsOfMeansKnowThatNeighboursErrTogether() {
    Samples truth = balls(8, Shape.of(48, 48), 3);
    Samples observed = NOISE.addTo(truth, 3);
    ForwardOperator means = Downsampling.byArea(truth.shape(), 6);
    Samples estimates = means.apply(DENOISER.apply(observed));
    double[] real = values(means.apply(truth));
    double[] centres = values(estimates);
    Samples wide = DENOISER.errorBars(observed, means);
    double[] bars = values(wide);
    // Bars that took the 36 errors for independent would hold far fewer.
    assertThat(
            IntStream.range(0, bars.length)
                    .filter(i -> Math.abs(real[i] - centres[i]) <= 1.96 * bars[i])
                    .count()
                / (double) bars.length)
        .isBetween(0.92, 0.99);
    Samples draws = DENOISER.sample(observed, 5);
    assertThat(error(estimates, means.apply(draws)) / error(each(wide, value -> 0), wide))
        .isBetween(0.7, 1.4);
    assertThat(DENOISER.sample(observed.slice(0, 2), 5).get(1))
        .containsExactly(draws.get(1), within(1e-5));
  }

  @Test
  void tilesLeaveNoSeam() {
    // A repeating image has repeating estimates, away from its border. It takes two tiles across.
    Samples large =
        NOISY
            .slice(0, 1)
            .map(
                Shape.of(40, 600),
                () -> (index, in, out) -> Arrays.setAll(out, i -> in[i / 600 * 40 + i % 40]));
    double[] estimate = DENOISER.apply(large).get(0);
    assertThat(Arrays.copyOfRange(estimate, 20 * 600 + 280, 20 * 600 + 320))
        .containsExactly(
            Arrays.copyOfRange(estimate, 20 * 600 + 120, 20 * 600 + 160), within(1e-5));
  }

  @Property(tries = 20, seed = "1")
  void aWallOfAnySizeStaysOne(
      @ForAll @IntRange(min = 1, max = 30) int height,
      @ForAll @IntRange(min = 1, max = 30) int width) {
    Samples wall = each(balls(1, Shape.of(height, width), 1), value -> 0.4);
    assertThat(error(wall, DENOISER.apply(wall))).isLessThan(1e-4);
  }

  static List<Shape> shapes() {
    return List.of(
        Shape.of(600), Shape.of(32, 32, 3), Shape.image(24, 24, 8), Shape.volume(12, 14, 16));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void signalsColourAndVolumesGainFromTwoPairs(Shape shape) {
    Samples clean = balls(2, shape, 4);
    Samples truth = balls(2, shape, 5);
    LocalMaps maps = LocalMaps.fromPairs(NOISE.addTo(clean, 4), clean);
    Samples observed = NOISE.addTo(truth, 5);
    assertThat(error(truth, maps.apply(observed))).isLessThan(0.9 * error(truth, observed));
  }

  static List<ForwardOperator> operators() {
    Shape larger = Shape.of(42, 24);
    return List.of(
        GaussianBlur.of(Shape.of(20, 20), 5, 1),
        Downsampling.byArea(larger, 3),
        Inpainting.randomPixels(larger, 0.5, 1),
        Tomography.parallelBeam(Shape.of(16, 16), 8));
  }

  @ParameterizedTest
  @MethodSource("operators")
  void inverseBeatsThePosteriorAndIsSavedWhole(ForwardOperator operator) {
    Noise noise = Noise.white(0.02);
    Samples examples = balls(24, Shape.of(20, 20), 1);
    Samples truth = balls(40, operator.inputShape(), 6);
    Samples observed = noise.addTo(operator.apply(truth), 6);
    LocalMaps maps = LocalMaps.inverse(examples, operator, noise);
    Samples estimates = maps.apply(observed);
    Estimator start = BayesRisk.inverse(examples, operator, noise).posterior();
    assertThat(error(truth, estimates)).isLessThan(0.9 * error(truth, start.apply(observed)));
    assertThat(coverage(maps, observed, truth, 1)).isBetween(0.92, 0.98);
    ModelFiles.write(maps, folder.resolve("maps.npz"));
    assertThat(error(estimates, ModelFiles.read(folder.resolve("maps.npz")).apply(observed)))
        .isLessThan(1e-8);
  }

  @Test
  void targetsMayBeFinerAndHaveOtherChannelsAndUnits() {
    Shape fine = Shape.of(24, 24, 2);
    Shape flat = Shape.of(24, 24);
    ForwardOperator coarse = Downsampling.byArea(fine, 2);
    Samples both = balls(18, fine, 7);
    Samples inputs = each(coarse.apply(both), value -> 4000 * value + 100);
    Samples targets =
        both.map(
            flat, () -> (index, in, out) -> Arrays.setAll(out, i -> in[2 * i] - in[2 * i + 1]));
    LocalMaps maps = LocalMaps.fromPairs(inputs.slice(0, 12), targets.slice(0, 12));
    Samples truth = targets.slice(12, 18);
    ForwardOperator grey = Downsampling.byArea(flat, 2);
    assertThat(error(truth, maps.apply(inputs.slice(12, 18))))
        .isLessThan(0.8 * error(truth, grey.adjoint(grey.apply(truth)).scaled(4)));
  }

  @Test
  void neitherUnitsNorThreadsNorStreamingChangeTheAnswer() {
    Samples noisy = NOISY.slice(0, 2);
    Samples clean = CLEAN.slice(0, 2);
    Samples observed = NOISY.slice(2, 4);
    Samples expected = LocalMaps.fromPairs(noisy, clean).apply(observed);
    Samples streamed =
        Samples.streamed(2, SHAPE, clean.encoding(), first -> clean.slice(first, 2).reader());
    assertThat(
            values(
                Parallel.onThreads(1, () -> LocalMaps.fromPairs(noisy, streamed)).apply(observed)))
        .containsExactly(values(expected), within(1e-6));
    DoubleUnaryOperator tiny = value -> 1e-8 * (value + 1000);
    Samples estimates =
        LocalMaps.fromPairs(each(noisy, tiny), each(clean, tiny)).apply(each(observed, tiny));
    assertThat(error(expected, each(estimates, value -> 1e8 * value - 1000))).isLessThan(1e-6);
  }

  @Test
  void aLopsidedProblemIsNotLearnedInItsMirrorImage() {
    Samples shifted =
        CLEAN.map(
            SHAPE, () -> (index, in, out) -> Arrays.setAll(out, i -> in[i % 40 < 39 ? i + 1 : i]));
    LocalMaps maps = LocalMaps.fromPairs(CLEAN.slice(0, 2), shifted.slice(0, 2));
    assertThat(error(shifted, maps.apply(CLEAN))).isLessThan(0.05 * error(shifted, CLEAN));
  }

  @Test
  void oneImageIsHeldOutInParts() {
    Samples clean = balls(1, Shape.of(96, 96), 8);
    LocalMaps maps = LocalMaps.fromPairs(NOISE.addTo(clean, 8), clean);
    assertThat(error(CLEAN, maps.apply(NOISY))).isLessThan(0.5 * error(CLEAN, NOISY));
  }

  @Test
  void aStartThatCannotBeImprovedIsKeptAndGetsTheBarsOfItsErrors() {
    // For white signals of variance 1 under noise of 1, y / 2 is the optimum, with variance 1 / 2.
    Samples truth = Noise.white(1).sample(4, SHAPE, 1);
    Samples observed = Noise.white(1).addTo(truth, 2);
    Estimator half = given -> given.scaled(0.5);
    LocalMaps maps = LocalMaps.refining(half, observed, truth);
    assertThat(maps.stages()).isZero();
    Samples fresh = Noise.white(Math.sqrt(2)).sample(2, SHAPE, 3);
    assertThat(values(maps.apply(fresh))).containsExactly(values(half.apply(fresh)));
    assertThat(error(each(fresh, value -> 0), maps.errorBars(fresh))).isCloseTo(0.5, within(0.05));

    Path path = folder.resolve("maps.npz");
    ModelFiles.write(maps, path);
    assertThatThrownBy(() -> ModelFiles.read(path)).hasMessageContaining("readRefining");
    assertThat(values(ModelFiles.readRefining(path, half).errorBars(fresh)))
        .containsExactly(values(maps.errorBars(fresh)));
  }

  @Test
  void refiningNeedsNoObservationOnThePixels() {
    Estimator start = flat -> GaussianBlur.of(SHAPE, 3, 0.6).apply(flat.withShape(SHAPE));
    Samples flat = NOISY.withShape(Shape.of(SHAPE.size()));
    LocalMaps maps = LocalMaps.refining(start, flat.slice(0, 4), CLEAN.slice(0, 4));
    Samples truth = CLEAN.slice(4, 12);
    assertThat(error(truth, maps.apply(flat.slice(4, 12))))
        .isLessThan(0.7 * error(truth, start.apply(flat.slice(4, 12))));
  }

  @Test
  void exactAndConstantPairsHaveNoError() {
    Samples constant = each(CLEAN.slice(0, 2), value -> 7);
    for (Samples same : List.of(CLEAN.slice(0, 2), constant)) {
      LocalMaps maps = LocalMaps.fromPairs(same, same);
      assertThat(error(same, maps.apply(same))).isLessThan(1e-14);
      assertThat(error(same, maps.sample(same, 1))).isLessThan(1e-14);
    }
  }

  @Test
  void aFileGivesTheSameAnswers() {
    Path path = folder.resolve("maps.npz");
    ModelFiles.write(DENOISER, path);
    LocalMaps read = ModelFiles.read(path, LocalMaps.class);
    Samples observed = NOISY.slice(0, 2);
    assertThat(values(read.sample(observed, 1)))
        .containsExactly(values(DENOISER.sample(observed, 1)));
    assertThat(read).hasToString(DENOISER.toString());
    assertThatThrownBy(() -> ModelFiles.readRefining(path, given -> given))
        .hasMessageContaining("use ModelFiles.read(path)");
  }

  /** They were fitted to signals whose targets are the mean of each value and the next. */
  @Test
  void mapsOfVersionThreeStillOpen() {
    Estimator maps = ModelFiles.read(TestData.resource("models/local-maps-v3.npz"));
    double[] signal = Noise.white(1).sample(1, Shape.of(50), 1).get(0);
    assertThat(maps.apply(Samples.of(new double[][] {signal})).get(0))
        .containsExactly(
            Vectors.of(50, i -> (signal[i] + signal[Math.min(49, i + 1)]) / 2), within(0.005));
  }

  @Test
  void mistakesAreRefusedByName() {
    Samples odd = balls(24, Shape.of(30, 30), 1);
    assertThatThrownBy(() -> LocalMaps.fromPairs(odd, CLEAN))
        .hasMessageContainingAll("30×30", "40×40", "whole multiple");
    assertThatThrownBy(() -> LocalMaps.fromPairs(NOISY.slice(0, 3), CLEAN))
        .hasMessageContainingAll("3", "24");
    assertThatThrownBy(() -> LocalMaps.refining(given -> odd, NOISY, CLEAN))
        .hasMessageContainingAll("the start's estimates", "30×30");
    assertThatThrownBy(() -> DENOISER.apply(balls(1, Shape.of(8, 8, 3), 1)))
        .hasMessageContainingAll("8×8×3", "same axes and channels");
    assertThatThrownBy(() -> DENOISER.apply(Samples.ofImage(new double[][] {{1, Double.NaN}})))
        .hasMessageContaining("NaN");
    Samples pixels = CLEAN.slice(0, 2).withUnit(Scale.Unit.PIXELS);
    assertThatThrownBy(() -> LocalMaps.fromPairs(pixels, pixels).apply(NOISY.scaled(255)))
        .hasMessageContaining("255");
    assertThatThrownBy(
            () ->
                LocalMaps.inverse(CLEAN.slice(0, 1), Inpainting.randomPixels(SHAPE, 0.5, 1), NOISE))
        .hasMessageContaining("at least 2 distinct examples");
  }

  @Test
  void crossValidationSendsAFewLargeImagesHere() {
    Samples clean = balls(6, Shape.of(80, 80), 9);
    Samples noisy = NOISE.addTo(clean, 9);
    for (int count : new int[] {2, 6}) {
      assertThatThrownBy(
              () -> CrossValidation.fromPairs(noisy.slice(0, count), clean.slice(0, count), 1))
          .hasMessageContaining("LocalMaps.fromPairs");
    }
    // Multiples of one image are a case that a single map does solve.
    Samples multiples =
        Samples.concat(
            IntStream.range(0, 8).mapToObj(i -> clean.slice(0, 1).scaled(i + 1)).toList());
    assertThat(CrossValidation.fromPairs(NOISE.addTo(multiples, 1), multiples, 1).rank())
        .isPositive();
  }
}
