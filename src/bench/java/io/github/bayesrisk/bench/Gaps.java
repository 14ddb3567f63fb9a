package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.Scores;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FunctionOperator;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Photographs with no noise and with values left out: Restoration beside its two rivals. */
public final class Gaps {
  private static final int SIDE = 180;

  /** Without noise, total variation changes no more below this λ. */
  private static final double LAMBDA = 1e-3;

  private Gaps() {}

  /** Prints each method's mean PSNR, and Restoration's least lead on any one photograph. */
  public static void main(String[] arguments) {
    Samples examples = centres(SingleImages.PHOTOS.resolve("train"), ".png", 10);
    Samples grey = centres(SingleImages.PHOTOS.resolve("set68"), ".png", 6);
    Shape shape = grey.shape();
    boolean[] rows = new boolean[shape.size()];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = i / SIDE % 2 == 0;
    }
    compare("every other row and column", Downsampling.byPicking(shape, 2), examples, grey);
    compare("every other row", Inpainting.of(shape, rows), examples, grey);
    compare("5% of the pixels", Inpainting.randomPixels(shape, 0.05, 1), examples, grey);
    Path real = SingleImages.PHOTOS.resolveSibling("real");
    Samples colour =
        Samples.concat(
            List.of(
                centres(SingleImages.PHOTOS.resolve("cc0"), "coffee", 1),
                centres(real.resolve("camera-test"), "_mean", 3)));
    compare(
        "a Bayer mask",
        FunctionOperator.of(colour.shape(), colour.shape(), Gaps::mosaic, Gaps::mosaic),
        centres(real.resolve("camera-tuning"), "_mean", 3),
        colour);
  }

  private static double[] mosaic(double[] image) {
    double[] seen = new double[image.length];
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
      int at = 3 * pixel + pixel / SIDE % 2 + pixel % 2;
      seen[at] = image[at];
    }
    return seen;
  }

  private static void compare(
      String name, ForwardOperator operator, Samples examples, Samples truth) {
    Samples observed = operator.apply(truth);
    Estimator stationary =
        BayesRisk.inverse(Moments.stationary(examples), operator, Noise.white(1e-4))
            .affine()
            .posterior();
    Scores ours = Metrics.psnr(truth, Restoration.of(operator, Noise.none()).apply(observed), 1);
    Scores variation =
        Metrics.psnr(
            truth, TotalVariation.of(operator, LAMBDA).withTolerance(1e-3).apply(observed), 1);
    Scores prior = Metrics.psnr(truth, stationary.apply(observed), 1);
    double lead =
        IntStream.range(0, truth.count())
            .mapToDouble(i -> ours.values()[i] - Math.max(variation.values()[i], prior.values()[i]))
            .min()
            .orElseThrow();
    System.out.printf(
        Locale.ROOT,
        "%s, %d photographs: Restoration %.2f, total variation %.2f, stationary prior %.2f; least"
            + " lead %.2f%n",
        name,
        truth.count(),
        ours.mean(),
        variation.mean(),
        prior.mean(),
        lead);
  }

  /** The middle of every nth photograph whose name has this part. */
  private static Samples centres(Path folder, String part, int every) {
    File[] files =
        Objects.requireNonNull(folder.toFile().listFiles((in, name) -> name.contains(part)));
    Arrays.sort(files);
    return Samples.concat(
        IntStream.range(0, files.length)
            .filter(i -> i % every == 0)
            .mapToObj(i -> centre(SampleFiles.read(files[i].toPath())))
            .toList());
  }

  private static Samples centre(Samples photo) {
    Shape shape = photo.shape();
    int channels = shape.channels();
    int top = (shape.height() - SIDE) / 2;
    int left = (shape.width() - SIDE) / 2 * channels;
    var whole = DMatrixRMaj.wrap(shape.height(), shape.width() * channels, photo.get(0));
    return Samples.of(CommonOps_DDRM.extract(whole, top, top + SIDE, left, left + SIDE * channels))
        .asOneSample()
        .withShape(shape.withSpatialAxes(SIDE, SIDE));
  }
}
