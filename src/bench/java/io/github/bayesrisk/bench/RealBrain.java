package io.github.bayesrisk.bench;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;

/**
 * How well a real k-space, reconstructed with no settings, predicts samples that it was not given.
 */
public final class RealBrain {
  private static final int SPLITS = 5;

  /** The calibration centre is 24×24. */
  private static final int REACH = 12;

  private RealBrain() {}

  /** Prints the measured noise and the relative error for each held-out tenth. */
  public static void main(String[] arguments) {
    Samples kSpace =
        SampleFiles.read(SingleImages.PHOTOS.resolveSibling("real/brain-kspace.npy")).asOneSample();
    double[] values = kSpace.get(0);
    int height = kSpace.shape().dimensions()[1];
    int width = kSpace.shape().dimensions()[2];
    for (int split = 0; split < SPLITS; split++) {
      var random = new SplittableRandom(split);
      var given = new DMatrixRMaj(height, width);
      var held = new DMatrixRMaj(height, width);
      for (int i = 0; i < height * width; i++) {
        boolean outside =
            Math.max(Math.abs(i / width - height / 2), Math.abs(i % width - width / 2)) > REACH;
        if (values[2 * i] != 0 || values[2 * i + 1] != 0) {
          (outside && random.nextInt(10) == 0 ? held : given).set(i, 1);
        }
      }
      Samples seen = masked(kSpace, given);
      var mri = CoilSampling.estimatedFrom(Samples.of(given), seen);
      Noise noise = Noise.estimate(seen, mri);
      Samples image = Restoration.of(mri, noise).apply(seen);
      Samples predicted = CoilSampling.of(Samples.of(held), mri.sensitivities()).apply(image);
      Samples expected = masked(kSpace, held);
      double error =
          Metrics.mse(expected, predicted).mean()
              / Arrays.stream(expected.get(0)).map(v -> v * v).average().orElseThrow();
      System.out.printf(
          Locale.ROOT, "sigma %.4f, error %.3f%n", noise.sigmaAt(0), Math.sqrt(error));
    }
  }

  private static Samples masked(Samples kSpace, DMatrixRMaj mask) {
    double[] values = kSpace.get(0);
    Arrays.setAll(values, i -> values[i] * mask.data[i / 2 % mask.data.length]);
    return Samples.of(new double[][] {values}).withShape(kSpace.shape());
  }
}
