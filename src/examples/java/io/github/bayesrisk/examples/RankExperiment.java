package io.github.bayesrisk.examples;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Progress;
import io.github.bayesrisk.baseline.LearnedEncoderDecoder;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.RankSweep;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.linalg.Backend;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Sets the optimal map beside an encoder-decoder trained by gradient descent, for denoising and
 * deblurring over a range of ranks. Both see the plain moments of the training samples, as in the
 * paper. The library's default, which chooses a prior and limits no rank, follows them.
 */
public final class RankExperiment {
  private static final int[] RANKS = {5, 10, 25, 50, 100, 200};

  /**
   * Training takes time in proportion to size × rank, so samples above this size get fewer ranks.
   */
  private static final int LARGE_SAMPLE = 10_000;

  private static final int[] RANKS_OF_LARGE_SAMPLES = {5, 25, 100};
  private static final int PICTURED_RANK = 100;
  private static final long SEED = ExampleData.SEED;
  private static final Noise NOISE = Noise.white(0.05);

  private final Samples train;
  private final Samples test;
  private final Moments moments;
  private final Path folder;
  private final PrintStream out;

  RankExperiment(Samples.Split data, Path folder, PrintStream out) {
    train = withStatedAxes(data.train());
    test = withStatedAxes(data.test());
    moments = Moments.of(train);
    this.folder = folder;
    this.out = out;
  }

  /**
   * An array file does not say what its axes mean. Three whose first and last are too long to be
   * colours are taken for a volume, as in MedMNIST's 3-D sets, and the first line of the output
   * says so.
   */
  private static Samples withStatedAxes(Samples samples) {
    int[] axes = samples.shape().dimensions();
    return !samples.shape().hasSpatialAxes() && axes.length == 3 && axes[0] > 4
        ? samples.withShape(Shape.volume(axes[0], axes[1], axes[2]))
        : samples;
  }

  /** Runs on generated phantoms, or on the file given. */
  public static void main(String[] arguments) {
    Progress.console()
        .during(
            () ->
                new RankExperiment(
                        ExampleData.load(arguments), Path.of("target", "experiment"), System.out)
                    .run());
  }

  void run() {
    out.println(
        "Training on " + train + "; " + test.count() + " held out. Back end: " + Backend.current());
    compare("denoising", Identity.of(train.shape()));
    compare("deblurring", GaussianBlur.of(train.shape(), 5, 1.0));
    out.println("Tables, plots and pictures are in " + folder.toAbsolutePath());
  }

  private void compare(String name, ForwardOperator operator) {
    BayesRisk problem = BayesRisk.inverse(moments, operator, NOISE);
    int[] ranks =
        Arrays.stream(train.shape().size() > LARGE_SAMPLE ? RANKS_OF_LARGE_SAMPLES : RANKS)
            .map(rank -> Math.min(rank, problem.maximumRank()))
            .distinct()
            .toArray();
    Samples observed = NOISE.addTo(operator.apply(test), SEED);
    Map<Integer, LowRankMap> learned = learn(operator, ranks);
    RankSweep sweep = RankSweep.of(problem, observed, test, ranks).with("learned", learned::get);
    out.printf("%n%s: squared error of a sample%n%s%n", name, sweep.toText());
    Samples byDefault = estimateByDefault(operator, observed);
    sweep.writeCsv(folder.resolve(name + ".csv"));
    sweep.writePlot("Error against rank: " + name, folder.resolve(name + "-error.png"));
    if (!test.shape().isFlat()) {
      int rank = Math.min(PICTURED_RANK, problem.maximumRank());
      ImageGrid.of("original", test)
          .withRow("observed", observed)
          .withRow(
              "learned, rank " + rank, Objects.requireNonNull(learned.get(rank)).apply(observed))
          .withRow("optimal, rank " + rank, problem.optimalMap(rank).apply(observed))
          .withRow("default", byDefault)
          .write(folder.resolve(name + "-images.png"));
    }
  }

  private Samples estimateByDefault(ForwardOperator operator, Samples observed) {
    BayesRisk problem = BayesRisk.inverse(train, operator, NOISE);
    Samples estimates = problem.posterior().apply(observed);
    out.printf(
        Locale.ROOT,
        "default: %.4g expected on new samples, %.4g held out%n%s%n%n",
        problem.heldOutRisk(),
        Metrics.squaredError(test, estimates).mean(),
        problem);
    return estimates;
  }

  /** Trains the ranks side by side. */
  private Map<Integer, LowRankMap> learn(ForwardOperator operator, int[] ranks) {
    LearnedEncoderDecoder training = LearnedEncoderDecoder.of(operator, NOISE);
    return Arrays.stream(ranks)
        .boxed()
        .parallel()
        .collect(Collectors.toMap(rank -> rank, rank -> training.train(train, rank, SEED)));
  }
}
