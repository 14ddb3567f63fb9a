package io.github.bayesrisk.eval;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.samples.InStep;
import io.github.bayesrisk.internal.support.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * Several ways to reconstruct, on the same observations of the same test samples. The peak is 1.
 * The table has each one's median PSNR, median SSIM and time.
 */
public final class Comparison extends ResultTable {
  private static final int PICTURED = 8;

  private record Result(Scores psnr, @Nullable Scores ssim, Duration time, Samples pictured) {}

  private final Samples truth;
  private final ForwardOperator operator;
  private final Samples observed;
  private final Map<String, Result> results = new LinkedHashMap<>();

  private Comparison(Samples truth, ForwardOperator operator, Samples observed) {
    this.truth = truth;
    this.operator = operator;
    this.observed = observed;
  }

  /**
   * Observes the test samples once, and runs each method on them in turn.
   *
   * @param test the true signals
   * @param operator F
   * @param noise ε
   * @param seed for the noise
   * @param methods a {@code LinkedHashMap} keeps its order in the table; any other map is sorted by
   *     name
   * @return the scores
   * @throws IllegalArgumentException if the samples are not on a scale where white is 1, or an
   *     estimate has another shape
   */
  public static Comparison of(
      Samples test,
      ForwardOperator operator,
      Noise noise,
      long seed,
      Map<String, ? extends Estimator> methods) {
    Require.atLeast("the number of test samples", test.count(), 1);
    Samples observed = noise.addTo(operator.apply(test), seed);
    // The operator may know the axes, or their meaning, where the samples do not.
    Samples truth = operator.inputShape().isFlat() ? test : test.withShape(operator.inputShape());
    Expect.whiteIsOne("the true images", truth);
    var comparison = new Comparison(truth, operator, observed);
    Methods.<Estimator>ordered(methods)
        .forEach((name, method) -> comparison.results.put(name, comparison.run(name, method)));
    return comparison;
  }

  private Result run(String name, Estimator method) {
    long start = System.nanoTime();
    Samples estimates = method.apply(observed);
    Expect.shape(truth.shape(), "the estimates of '" + name + "'", estimates.shape());
    Metrics.requirePaired(truth, "estimates of '" + name + "'", estimates);
    List<Scores> psnr = new ArrayList<>();
    List<Scores> ssim = new ArrayList<>();
    long[] scoring = {0};
    // Streamed estimates are computed as they are read: so they are read once, on the clock.
    InStep.forEachBatch(
        truth,
        estimates.withShape(truth.shape()),
        (first, truths, batch) -> {
          long before = System.nanoTime();
          psnr.add(Metrics.psnr(truths, batch, 1));
          if (StructuralSimilarity.suits(truth.shape())) {
            ssim.add(Metrics.ssim(truths, batch, 1));
          }
          scoring[0] += System.nanoTime() - before;
        });
    Duration time = Duration.ofNanos(System.nanoTime() - start - scoring[0]);
    return new Result(
        Scores.concat(psnr),
        ssim.isEmpty() ? null : Scores.concat(ssim),
        time,
        estimates
            .select(IntStream.range(0, Math.min(PICTURED, estimates.count())).toArray())
            .withShape(truth.shape()));
  }

  /** The methods' names, in the table's order. */
  public List<String> methods() {
    return List.copyOf(results.keySet());
  }

  /** A method's PSNR on each sample. */
  public Scores psnr(String method) {
    return Methods.get(results, method).psnr();
  }

  /** A method's SSIM on each sample. Samples too small for SSIM's window have none. */
  public Scores ssim(String method) {
    Scores ssim = Methods.get(results, method).ssim();
    if (ssim == null) {
      throw Require.invalid(
          "shape is %s, but SSIM needs a signal, image or volume of at least 7 values along each"
              + " side",
          truth.shape());
    }
    return ssim;
  }

  /**
   * How long one call of the method took for all samples, with whatever it prepares on first use.
   */
  public Duration time(String method) {
    return Methods.get(results, method).time();
  }

  /**
   * The first 8 originals, what was observed (or Fᵀ of it, if that is no image), and each method's
   * estimates.
   */
  public ImageGrid toGrid() {
    Samples seen = observed.slice(0, Math.min(PICTURED, observed.count()));
    ImageGrid grid = ImageGrid.of("original", truth);
    grid =
        seen.shape().isFlat() || !seen.shape().hasSpatialAxes()
            ? grid.withRow("adjoint", operator.adjoint(seen).withShape(truth.shape()))
            : grid.withRow("observed", toUnitRange(seen));
    for (Map.Entry<String, Result> result : results.entrySet()) {
      grid = grid.withRow(result.getKey(), result.getValue().pictured());
    }
    return grid;
  }

  /** A sinogram sums many pixels, and would be all white. */
  private static Samples toUnitRange(Samples images) {
    DMatrixRMaj values = images.toMatrix();
    double largest = CommonOps_DDRM.elementMax(values);
    CommonOps_DDRM.divide(values, largest > 2 ? largest : 1);
    return Samples.wrap(values, images.shape());
  }

  @Override
  List<List<String>> rows(Cell cell) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("method", "PSNR (dB)", "SSIM", "time (s)")));
    results.forEach(
        (name, result) ->
            rows.add(
                List.of(
                    name,
                    cell.of("%.2f", result.psnr().median()),
                    result.ssim() == null ? "" : cell.of("%.3f", result.ssim().median()),
                    cell.of("%.3f", result.time().toNanos() / 1e9))));
    return rows;
  }

  @Override
  public String toString() {
    return methods().stream()
        .map(name -> String.format(Locale.ROOT, "%s %.2f dB", name, psnr(name).median()))
        .collect(Collectors.joining(", ", "median PSNR on " + truth.count() + " samples: ", ""));
  }
}
