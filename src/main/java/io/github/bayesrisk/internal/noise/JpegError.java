package io.github.bayesrisk.internal.noise;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Grid;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/**
 * Measures the error that JPEG compression has left in a picture, from its pixels alone.
 *
 * <p>The format rounds the cosine coefficients of each 8×8 block of the brightness to multiples of
 * a step. That leaves flat blocks cleaner than they were and puts its error where the detail is, so
 * no smooth patch shows it. But the coefficients still lie at those multiples.
 */
final class JpegError {
  private static final int SIDE = 8;
  private static final Grid BLOCK = new Grid(SIDE, SIDE);

  /** It holds a block wherever the blocks start, as they do elsewhere after cropping or turning. */
  private static final Grid BOX = new Grid(2 * SIDE - 1, 2 * SIDE - 1);

  private static final int MOST_BLOCKS = 600;

  /** The format's weights of red, green and blue, for values from 0 to 1, in grey levels. */
  private static final double[] BRIGHTNESS = {0.299 * 255, 0.587 * 255, 0.114 * 255};

  /** Rounding the pixels moves a coefficient by less than this many grey levels. */
  private static final double JITTER = 1.5;

  /** A step is believed if at least so many coefficients are multiples of it other than 0. */
  private static final int FEWEST = 8;

  /** The mean cosine of their phases on that lattice must reach this. It is 1 on the lattice. */
  private static final double ON_LATTICE = 0.6;

  /** So many frequencies must show a step. */
  private static final int FEWEST_STEPS = 4;

  /** For each block that kept a frequency, about so many in all have its full error. */
  private static final double BUSY = 3;

  private JpegError() {}

  /** The sigma of white noise that is as strong as the error is at its worst frequencies, or 0. */
  static double sigma(Boxes boxes, int colours) {
    Grid image = boxes.image();
    if (image.axes() != 2
        || Math.min(image.length(0), image.length(1)) < 4 * SIDE
        || (colours != 1 && colours != 3)) {
      return 0;
    }
    // A decoded file holds whole grey levels, in whatever type they are kept now.
    if (Arrays.stream(boxes.cut(BOX, 1).get(0)[0])
        .anyMatch(value -> Math.abs(255 * value - Math.rint(255 * value)) > 1e-3)) {
      return 0;
    }
    int count = (int) Math.min(MOST_BLOCKS, boxes.places(BOX) / BLOCK.size());
    double[] weights = colours == 1 ? new double[] {255} : BRIGHTNESS;
    List<double[]> planes =
        boxes.cut(BOX, count, SIDE).stream()
            .map(box -> Boxes.sum(box, weights))
            .filter(plane -> Double.isFinite(Vectors.sum(plane)))
            .toList();
    DMatrixRMaj blocks = coefficients(planes, BOX.point(axis -> start(planes, axis)));
    double[] sums = new double[2 * SIDE - 1];
    int found = 0;
    for (int entry = 1; entry < BLOCK.size(); entry++) {
      int k = entry;
      double[] sizes = Vectors.of(blocks.numRows, n -> Math.abs(blocks.get(n, k)));
      double[] kept = Arrays.stream(sizes).filter(size -> size > JITTER).toArray();
      int step = step(kept);
      // A pattern that repeats with the blocks shows one multiple, and a picture shows several.
      found += step > 0 && Vectors.max(kept) > 1.5 * step ? 1 : 0;
      double variance =
          step * step / 12.0 * Math.min(1, BUSY * kept.length / Math.max(1, sizes.length));
      int diagonal = entry / SIDE + entry % SIDE;
      sums[diagonal] += variance / Math.max(4, SIDE - Math.abs(diagonal - SIDE + 1));
    }
    // The same error is in each colour, and so is √3 times as large in their normalised sum.
    return found < FEWEST_STEPS ? 0 : Math.sqrt(colours * Vectors.max(sums)) / 255;
  }

  /** Where blocks start along an axis: there, most of them have lost their highest frequencies. */
  private static int start(List<double[]> planes, int axis) {
    DMatrixRMaj cosines = CosineTransform.matrix(SIDE);
    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int start = 0; start < SIDE; start++) {
      double cost = 0;
      for (double[] plane : planes) {
        for (int k = SIDE / 2; k < SIDE; k++) {
          double sum = 0;
          for (int i = 0; i < SIDE; i++) {
            sum += cosines.unsafe_get(k, i) * plane[(start + i) * BOX.stride(axis)];
          }
          cost += Math.sqrt(Math.abs(sum));
        }
      }
      // Most pictures were not cropped, so another start must be clearly better.
      cost *= start == 0 ? 0.97 : 1;
      best = cost < least ? start : best;
      least = Math.min(least, cost);
    }
    return best;
  }

  private static DMatrixRMaj coefficients(List<double[]> planes, int corner) {
    int[] offsets = BOX.offsets(BLOCK);
    var blocks = new DMatrixRMaj(planes.size(), offsets.length);
    Arrays.setAll(
        blocks.data, i -> planes.get(i / offsets.length)[corner + offsets[i % offsets.length]]);
    return new CosineTransform(new int[] {SIDE, SIDE}, 1).forward(blocks);
  }

  /** What the sizes of one frequency's coefficients are multiples of, or 0. */
  private static int step(double[] kept) {
    if (kept.length < FEWEST) {
      return 0;
    }
    // The smallest multiple is the commonest, so the step is no larger than a low quantile.
    int largest = (int) Math.min(255, Math.round(Quantiles.of(kept, 0.25)) + 1);
    int step = 0;
    double best = ON_LATTICE + 1 / Math.sqrt(kept.length);
    for (int tried = largest; tried > Math.max(2, largest / 3); tried--) {
      double frequency = 2 * Math.PI / tried;
      double fit =
          Arrays.stream(kept)
              .limit(100)
              .map(size -> Math.cos(frequency * size))
              .average()
              .orElseThrow();
      step = fit > best ? tried : step;
      best = Math.max(best, fit);
    }
    return step;
  }
}
