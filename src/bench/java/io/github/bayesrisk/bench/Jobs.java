package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.RankSweep;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.graph.FeatureGraph;
import io.github.bayesrisk.graph.GraphTotalVariation;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.mixture.MixturePrior;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Our side of each job in jobs.py, through the public API and with the JVM's default settings. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@Fork(1)
@Warmup(iterations = 1, time = 6)
@Measurement(iterations = 5, time = 1)
public class Jobs {
  static final Path DATA = Path.of("target", "bench", "data");
  static final Noise NOISE = Noise.white(0.05);

  @Param("fit")
  public String job = "";

  private Supplier<Object> work = () -> "";

  static Samples read(String name) {
    return SampleFiles.read(DATA.resolve(name));
  }

  static BayesRisk deblurring(Moments moments) {
    return BayesRisk.inverse(moments, GaussianBlur.of(moments.shape(), 5, 1), NOISE);
  }

  @Setup
  public void prepare() {
    Samples train = read("train.npy");
    Samples test = read("test.npy");
    Samples observed = read("observed.npy");
    var blur = GaussianBlur.of(train.shape(), 5, 1);
    LowRankMap map = deblurring(Moments.of(train)).optimalMap(25);
    work =
        switch (job) {
          case "fit" -> fit(train, 25);
          case "fitDoubles" -> fit(Samples.of(train.toMatrix(), train.shape()), 25);
          case "fitWide" -> fit(read("wide.npy"), 50);
          case "fitSmall" -> fit(read("small.npy"), 4);

          case "moments" ->
              on(Samples.of(train.toMatrix()), doubles -> Moments.of(doubles).secondMoment());
          case "plainEjml" ->
              on(blur.toMatrix(), f -> PlainEjml.formula(train.toMatrix(), f, 0.05, 25));
          case "autoencoder" ->
              () -> BayesRisk.autoencoding(Moments.of(train)).affine().optimalMap(25);
          case "pca" ->
              on(
                  read("floats.npy"),
                  floats -> BayesRisk.autoencoding(Moments.of(floats)).affine().optimalMap(50));
          case "ledoitWolf" ->
              on(read("floats.npy"), floats -> Moments.ledoitWolf(floats).covariance());
          case "mixtureApply" ->
              on(
                  MixturePrior.fit(train, 64, 1).estimator(blur, NOISE),
                  mixture -> mixture.apply(observed.slice(0, 2000)));
          case "affineApply" ->
              on(
                  deblurring(Moments.of(train)).affine().optimalMap(),
                  affine -> affine.apply(observed.slice(0, 2000)));
          case "sweep" ->
              on(
                  IntStream.rangeClosed(1, 31).map(i -> 25 * i).toArray(),
                  ranks ->
                      RankSweep.of(deblurring(Moments.of(train)), observed, test, ranks)
                          .heldOutErrors(RankSweep.OPTIMAL));
          case "mixture" -> () -> MixturePrior.fit(train, 16, 1);
          case "posterior" -> posterior();
          case "apply" -> () -> map.apply(observed);
          case "vector" -> on(observed.get(0), map::apply);
          case "blur" -> () -> blur.apply(test);
          case "blurLarge" ->
              on(read("large.npy"), image -> GaussianBlur.of(image.shape(), 5, 1).apply(image));
          case "noise" -> () -> NOISE.addTo(test, 1);
          case "psnr" -> () -> Metrics.psnr(test, observed).values();
          case "ssim" -> () -> Metrics.ssim(test, observed).values();
          case "readNpz" -> () -> read("train.npz").unscaled();
          case "readNpy" -> () -> read("train.npy").unscaled();
          case "readDoubles" -> () -> read("test.npy");
          case "readIdx" ->
              () ->
                  SampleFiles.read(
                          Path.of(System.getenv("FASHION_MNIST"), "train-images-idx3-ubyte.gz"))
                      .unscaled();
          case "readDecimals" -> () -> read("decimals.csv");
          case "readIntegers" -> () -> read("integers.csv");
          default ->
              job.startsWith("graph")
                  ? graph(DATA.resolve(job + ".npz"))
                  : solver(job.substring(0, job.length() - 5), job.substring(job.length() - 5));
        };
  }

  /** Leaves its moments and observations for the peers. */
  private static Supplier<Object> posterior() {
    Samples.Split photos = DefaultFit.data("photos");
    Shape shape = photos.train().shape();
    Moments moments =
        Moments.of(photos.train()).blend(Moments.stationary(photos.train(), shape), 0.99);
    Samples observed = NOISE.addTo(GaussianBlur.of(shape, 5, 1).apply(photos.test()), 1);
    ModelFiles.write(moments, DATA.resolve("photo-moments.npz"));
    SampleFiles.write(observed, DATA.resolve("photos-observed.npy"));
    return on(deblurring(moments).affine().posterior(), best -> best.apply(observed));
  }

  /** A new graph each time, so that building and ordering it are timed too. */
  private static Supplier<Object> graph(Path file) {
    DMatrixRMaj x = SampleFiles.read(file, "x").toMatrix();
    double[] y = SampleFiles.read(file, "y").toMatrix().data;
    double[] penalties = SampleFiles.read(file, "penalties").get(0);
    Samples rows =
        penalties[1] > 0 ? SampleFiles.read(file, "edges") : Samples.of(new DMatrixRMaj(0, 3));
    List<FeatureGraph.Edge> edges =
        IntStream.range(0, rows.count())
            .mapToObj(rows::get)
            .map(row -> new FeatureGraph.Edge((int) row[0], (int) row[1], row[2]))
            .toList();
    return () ->
        GraphTotalVariation.of(FeatureGraph.fromEdges(x.numCols, edges))
            .withPenalties(penalties[0], penalties[1], penalties[2])
            .fit(x, y)
            .coefficients();
  }

  /** A new solver each time, so that its factorisation is timed too. The size is Large or Batch. */
  private static Supplier<Object> solver(String kind, String size) {
    Samples noisy = read("noisy" + size + ".npy");
    Samples blurred = read("blurred" + size + ".npy");
    var blur = GaussianBlur.of(noisy.shape(), 5, 1);
    var motion =
        Convolution.of(noisy.shape(), SimpleMatrix.identity(9).divide(9).getDDRM())
            .withPadding(Padding.ZERO);
    return switch (kind) {
      case "tikhonov" -> () -> Tikhonov.of(blur, 0.01).apply(blurred);
      case "motion" -> () -> Tikhonov.of(motion, 0.01).apply(blurred);
      case "tvDenoise" -> () -> TotalVariation.of(Identity.of(noisy.shape()), 0.04).apply(noisy);
      case "tvDeblur" -> () -> TotalVariation.of(blur, 0.01).apply(blurred);
      default -> throw new IllegalArgumentException("there is no job " + kind + size);
    };
  }

  @Benchmark
  public Object run() {
    return work.get();
  }

  /** Leaves the answer for compare.py to check. */
  @TearDown
  public void writeAnswer() {
    Object answer = work.get();
    if (answer instanceof LowRankMap map) {
      answer = map.toMatrix();
    } else if (answer instanceof MixturePrior prior) {
      answer =
          prior
              .estimator(GaussianBlur.of(Shape.of(28, 28), 5, 1), NOISE)
              .apply(read("observed.npy"));
    } else if (answer instanceof double[] values) {
      answer = new DMatrixRMaj(values);
    }
    SampleFiles.write(
        answer instanceof DMatrixRMaj matrix ? Samples.of(matrix) : (Samples) answer,
        DATA.resolve("answer.npy"));
  }

  private static Supplier<Object> fit(Samples samples, int rank) {
    var blur = GaussianBlur.of(samples.shape(), 5, 1);
    return () -> BayesRisk.inverse(Moments.of(samples), blur, NOISE).optimalMap(rank);
  }

  /** Work on an input that is made once, outside the timing. */
  static <T> Supplier<Object> on(T input, Function<T, Object> work) {
    return () -> work.apply(input);
  }
}
