package io.github.bayesrisk.eval;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.support.Require;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Median test PSNR against the number of training samples, for several methods on the same
 * observations.
 */
public final class LearningCurve extends ResultTable {
  private final int[] sizes;
  private final Map<String, double[]> curves;

  private LearningCurve(int[] sizes, Map<String, double[]> curves) {
    this.sizes = sizes;
    this.curves = curves;
  }

  /**
   * Fits each method to the first so many training samples, for each size, and scores it on the
   * test samples.
   *
   * @param methods from training samples to an estimator; ordered as in {@link Comparison#of}
   */
  public static LearningCurve of(
      Samples train,
      Samples test,
      ForwardOperator operator,
      Noise noise,
      long seed,
      Map<String, Function<Samples, Estimator>> methods,
      int... sizes) {
    int[] ascending = Arrays.stream(sizes).distinct().sorted().toArray();
    if (ascending.length == 0
        || ascending[0] < 1
        || ascending[ascending.length - 1] > train.count()) {
      throw Require.invalid(
          "the sizes are %s, but there must be some, each from 1 to %d",
          Arrays.toString(sizes), train.count());
    }
    Samples observed = noise.addTo(operator.apply(test), seed);
    Map<String, double[]> curves = new LinkedHashMap<>();
    Methods.ordered(methods)
        .forEach(
            (name, fit) ->
                curves.put(
                    name,
                    Arrays.stream(ascending)
                        .mapToDouble(
                            size ->
                                Metrics.psnr(test, fit.apply(train.slice(0, size)).apply(observed))
                                    .median())
                        .toArray()));
    return new LearningCurve(ascending, curves);
  }

  /** The numbers of training samples, ascending. */
  public int[] sizes() {
    return sizes.clone();
  }

  /** A method's median PSNR at each size, with a peak of 1. */
  public double[] psnr(String method) {
    return Methods.get(curves, method).clone();
  }

  @Override
  List<List<String>> rows(Cell cell) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        Stream.concat(
                Stream.of("training samples"), Arrays.stream(sizes).mapToObj(Integer::toString))
            .toList());
    curves.forEach(
        (name, curve) ->
            rows.add(
                Stream.concat(
                        Stream.of(name),
                        Arrays.stream(curve).mapToObj(psnr -> cell.of("%.2f", psnr)))
                    .toList()));
    return rows;
  }

  /** Writes a PNG plot, with the sizes on a logarithmic axis. */
  public void writePlot(String title, Path path) {
    var plot =
        new LinePlot(title, "training samples", "median PSNR (dB)", sizes).risingOverDecades();
    curves.forEach(plot::add);
    plot.write(path);
  }

  @Override
  public String toString() {
    return "learning curve of "
        + curves.keySet()
        + " at "
        + Arrays.toString(sizes)
        + " training samples";
  }
}
