package io.github.bayesrisk.examples;

import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;

/** Simulates a fourfold undersampled MRI scan with 8 coils, and reconstructs it from its files. */
public final class MriReconstruction {
  private static final int SIDE = 160;
  private static final int COILS = 8;

  /** How far each coil is from the centre, where the image's edge is at 1. */
  private static final double COIL_DISTANCE = 1.5;

  private static final Noise NOISE = Noise.white(0.01);

  private MriReconstruction() {}

  /** Writes the scan's files and a picture to {@code target/mri}. */
  public static void main(String[] arguments) {
    Path folder = Path.of("target", "mri");
    Samples truth = simulate(SIDE, folder);
    Samples kSpace = SampleFiles.read(folder.resolve("kspace.npy")).asOneSample();
    Samples mask = SampleFiles.read(folder.resolve("mask.npy")).asOneSample();
    var mri = CoilSampling.estimatedFrom(mask, kSpace);
    Map<String, Samples> images = new LinkedHashMap<>();
    images.put("zero filling", mri.adjoint(kSpace));
    images.put("total variation", TotalVariation.forNoise(mri, NOISE).apply(kSpace));
    images.put("Restoration", Restoration.of(mri, NOISE).apply(kSpace));
    ImageGrid grid = ImageGrid.of("truth, mask", Samples.concat(List.of(truth, mask)));
    for (Map.Entry<String, Samples> entry : images.entrySet()) {
      Samples image = entry.getValue().magnitude();
      double psnr = Metrics.psnr(truth, image, 1).mean();
      System.out.printf(Locale.ROOT, "%s: %.1f dB%n", entry.getKey(), psnr);
      grid = grid.withRow(entry.getKey(), Samples.concat(List.of(image, error(truth, image))));
    }
    grid.write(folder.resolve("mri.png"));
    System.out.println("The files are in " + folder.toAbsolutePath());
  }

  /** Five times the absolute difference, so that it can be seen. */
  private static Samples error(Samples truth, Samples image) {
    double[] values = image.get(0);
    double[] expected = truth.get(0);
    Arrays.setAll(values, i -> 5 * Math.abs(values[i] - expected[i]));
    return one(values, truth.shape());
  }

  /**
   * Writes a square phantom's scan as {@code kspace.npy}, complex and coils×side×side, and {@code
   * mask.npy}, side×side.
   *
   * @param side at least 32
   * @param folder where the files go
   * @return the phantom, which is the magnitude of the true image
   */
  public static Samples simulate(int side, Path folder) {
    Samples phantom = Phantoms.generate(1, side, side, ExampleData.SEED);
    double centre = Math.max(0.1, 8.0 / side);
    boolean[] columns = FourierSampling.cartesian(phantom.shape(), 0.25, centre, 1).mask();
    double[] brightness = phantom.get(0);
    double[] mask = new double[brightness.length];
    double[] image = new double[2 * mask.length];
    double[] coils = new double[COILS * image.length];
    for (int i = 0; i < mask.length; i++) {
      double x = 2.0 * (i % side) / side - 1;
      double y = 2.0 * Math.floorDiv(i, side) / side - 1;
      mask[i] = columns[i] ? 1 : 0;
      setPolar(image, i, brightness[i], x * x - y);
      setCoils(coils, i, x, y);
    }
    Samples sampled = one(mask, phantom.shape());
    Shape shape = Shape.of(COILS, side, side, 2);
    var mri = CoilSampling.of(sampled, one(coils, shape));
    double[] kSpace = NOISE.addTo(mri.apply(one(image, mri.inputShape())), 1).get(0);
    Arrays.setAll(kSpace, i -> mask[i / 2 % mask.length] * kSpace[i]);
    SampleFiles.writeComplex(
        Samples.of(DMatrixRMaj.wrap(COILS, image.length, kSpace), mri.inputShape()),
        folder.resolve("kspace.npy"));
    SampleFiles.write(Samples.of(DMatrixRMaj.wrap(side, side, mask)), folder.resolve("mask.npy"));
    return phantom;
  }

  /** Each coil's field falls as 1 / distance and turns around it. Their squares sum to 1. */
  private static void setCoils(double[] coils, int pixel, double x, double y) {
    double[] distances = new double[COILS];
    double[] phases = new double[COILS];
    double squares = 0;
    for (int coil = 0; coil < COILS; coil++) {
      double angle = 2 * Math.PI * coil / COILS;
      double across = x - COIL_DISTANCE * Math.cos(angle);
      double down = y - COIL_DISTANCE * Math.sin(angle);
      distances[coil] = Math.hypot(across, down);
      phases[coil] = Math.atan2(down, across) - angle;
      squares += Math.pow(distances[coil], -2);
    }
    for (int coil = 0; coil < COILS; coil++) {
      int at = coil * (coils.length / COILS / 2) + pixel;
      setPolar(coils, at, 1 / distances[coil] / Math.sqrt(squares), phases[coil]);
    }
  }

  private static void setPolar(double[] complex, int index, double magnitude, double phase) {
    complex[2 * index] = magnitude * Math.cos(phase);
    complex[2 * index + 1] = magnitude * Math.sin(phase);
  }

  private static Samples one(double[] values, Shape shape) {
    return Samples.of(new double[][] {values}).withShape(shape);
  }
}
