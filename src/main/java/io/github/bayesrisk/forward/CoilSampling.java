package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Cartesian MRI with several receiver coils (SENSE; Pruessmann, Weiger, Scheidegger and Boesiger,
 * 1999). A signal is a complex image, H×W×2. An observation is k-space, coils×H×W×2, with zeros
 * where nothing was sampled.
 *
 * <p>Each coil sees the image times its sensitivity, through the centred orthonormal transform
 * {@code fftshift(fft2(ifftshift(·), norm="ortho"))}, as in fastMRI, BART and SigPy. The adjoint is
 * the zero-filled reconstruction. Time is O(coils·size·log size), and memory O(coils·size).
 *
 * <p>An array may be given as one sample, or as a file reads: with a sample for each position along
 * its first axis.
 */
public final class CoilSampling extends WorkerOperator {
  private final CoilTransform transform;

  private CoilSampling(CoilTransform transform, Shape kSpace) {
    super(Shape.image(transform.height, transform.width, 2), kSpace);
    this.transform = transform;
  }

  /**
   * With known sensitivities.
   *
   * @param mask H×W, not zero where k-space is sampled, with frequency zero at (H / 2, W / 2). A
   *     mask of one axis says which columns are sampled, and one of H×1 which rows
   * @param sensitivities complex, coils×H×W×2
   * @return the operator, from H×W×2 to coils×H×W×2
   * @throws IllegalArgumentException if the two do not fit, or the mask samples nothing
   */
  public static CoilSampling of(Samples mask, Samples sensitivities) {
    Samples whole = spreadOver(mask, sensitivities);
    Shape coils = coilShape("the sensitivities", sensitivities, maskShape(whole));
    return Memory.guard(
        () -> "MRI with sensitivities of " + coils,
        "use fewer coils",
        () -> new CoilSampling(transform(whole, sensitivities.toMatrix().data), coils));
  }

  /**
   * With a single coil that sees every pixel alike.
   *
   * @param mask as in {@link #of(Samples, Samples)}
   * @return the operator, from H×W×2 to H×W×2
   * @throws IllegalArgumentException if the mask samples nothing
   */
  public static CoilSampling of(Samples mask) {
    Shape image = maskShape(mask);
    return new CoilSampling(
        transform(mask, Vectors.of(2 * image.size(), i -> 1 - i % 2)),
        Shape.image(image.height(), image.width(), 2));
  }

  /**
   * As {@link #of(Samples)} for an image of this height and width, so that the mask may have one
   * axis.
   */
  public static CoilSampling of(Samples mask, int height, int width) {
    return of(spreadOver(mask, height, width));
  }

  /**
   * With sensitivities that are estimated from one measured k-space. A coil's sensitivity is its
   * image from the fully sampled centre, over the root sum of squares of all of them (McKenzie,
   * Yeh, Ohliger, Price and Sodickson, 2002), refined by ESPIRiT (Uecker et al., 2014). The image's
   * own smooth phase thus goes into the sensitivities, so compare reconstructions by their
   * magnitude. So does the phase ramp of a k-space whose centre is shifted, which is found from the
   * data. Frequencies that are zero in every coil count as not sampled.
   *
   * @param mask as in {@link #of(Samples, Samples)}
   * @param kSpace complex, coils×H×W×2
   * @return the operator, from H×W×2 to coils×H×W×2
   * @throws IllegalArgumentException unless at least 7×7 frequencies at the centre of k-space are
   *     sampled, or if the mask does not fit the data
   */
  public static CoilSampling estimatedFrom(Samples mask, Samples kSpace) {
    Samples whole = spreadOver(mask, kSpace);
    Shape image = maskShape(whole);
    Shape coils = coilShape("k-space", kSpace, image);
    return Memory.guard(
        () -> "MRI with a k-space of " + coils,
        "use fewer coils",
        () -> {
          var calibration =
              new CoilCalibration(
                  image.height(), image.width(), sampled(whole), kSpace.toMatrix().data);
          return new CoilSampling(
              new CoilTransform(
                  image.height(),
                  image.width(),
                  calibration.measured(),
                  calibration.sensitivities()),
              coils);
        });
  }

  private static CoilTransform transform(Samples mask, double[] sensitivities) {
    Shape image = maskShape(mask);
    return new CoilTransform(image.height(), image.width(), sampled(mask), sensitivities);
  }

  private static Samples spreadOver(Samples mask, Samples coils) {
    int[] lengths = arrayLengths(coils);
    int axes = lengths.length;
    return axes < 3 ? mask : spreadOver(mask, lengths[axes - 3], lengths[axes - 2]);
  }

  /** A mask of columns or of rows as one of H×W. Any other is returned as it is. */
  private static Samples spreadOver(Samples mask, int height, int width) {
    int[] lengths = arrayLengths(mask);
    if (Arrays.stream(lengths).filter(length -> length > 1).count() != 1) {
      return mask;
    }
    double[] line = mask.toMatrix().data;
    boolean upright = mask.count() == 1 && lengths.length > 1 && lengths[0] > 1;
    boolean rows = line.length == height && (upright || line.length != width);
    if (!rows && line.length != width) {
      throw Require.invalid(
          "the mask has %d values along one axis, but k-space is %d×%d: it must have one for each"
              + " column, or for each row",
          line.length, height, width);
    }
    Shape image = Shape.of(height, width);
    return Samples.wrap(
        Matrices.rowView(Vectors.of(image.size(), i -> line[rows ? i / width : i % width])), image);
  }

  private static int[] sampled(Samples mask) {
    double[] values = mask.toMatrix().data;
    int[] sampled = IntStream.range(0, values.length).filter(i -> values[i] != 0).toArray();
    Require.atLeast("the number of frequencies in the mask", sampled.length, 1);
    return sampled;
  }

  private static int[] arrayLengths(Samples array) {
    IntStream lengths = Arrays.stream(array.shape().dimensions());
    return (array.count() == 1 ? lengths : IntStream.concat(IntStream.of(array.count()), lengths))
        .toArray();
  }

  private static Shape maskShape(Samples mask) {
    int[] lengths = arrayLengths(mask);
    if (lengths.length != 2 && !(lengths.length == 3 && lengths[2] == 1)) {
      throw Require.invalid(
          "the mask is %s, but must be one real array, H×W. One of columns needs the size too:"
              + " CoilSampling.of(mask, height, width)",
          mask);
    }
    return Shape.of(lengths[0], lengths[1]);
  }

  private static Shape coilShape(String name, Samples array, Shape mask) {
    int[] lengths = arrayLengths(array);
    int[] ofOneCoil = {mask.height(), mask.width(), 2};
    int leading = lengths.length == 4 ? 1 : 0;
    if (!Arrays.equals(lengths, leading, lengths.length, ofOneCoil, 0, 3)) {
      throw Require.invalid(
          "%s must be one complex array, coils×%s×2 for this mask, but there are %s",
          name, mask, array);
    }
    return Shape.of(leading == 1 ? lengths[0] : 1, mask.height(), mask.width(), 2);
  }

  /** The mask, as one H×W sample of ones and zeros. */
  public Samples mask() {
    double[] values = new double[pixels(inputShape())];
    Arrays.stream(transform.sampled).forEach(i -> values[i] = 1);
    return Samples.wrap(Matrices.rowView(values), Shape.of(transform.height, transform.width));
  }

  /** The sensitivities, as one sample of the shape of k-space. */
  public Samples sensitivities() {
    return Samples.wrap(Matrices.rowView(transform.sensitivities()), outputShape());
  }

  /** The sigma of the noise in some k-spaces. */
  double sigmaIn(Samples kSpace) {
    int pixels = pixels(inputShape());
    return KSpaceNoise.sigma(
        kSpace,
        transform.height,
        transform.width,
        transform.sampled,
        outputShape().size() / inputShape().size(),
        (k, coil) -> 2 * (coil * pixels + transform.sampled[k]));
  }

  @Override
  public Worker newWorker() {
    return transform.newWorker();
  }

  @Override
  public String toString() {
    int coils = outputShape().size() / inputShape().size();
    return String.format(
        Locale.ROOT,
        "MRI of %s with %d coil%s, and %.1f%% of k-space sampled",
        inputShape(),
        coils,
        coils == 1 ? "" : "s",
        100.0 * transform.sampled.length / pixels(inputShape()));
  }
}
