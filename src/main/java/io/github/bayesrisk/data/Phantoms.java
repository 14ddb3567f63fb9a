package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;

/**
 * Generated grey images in the manner of a head scan, for trying things out with no data at hand.
 */
public final class Phantoms {
  private static final int INCLUSIONS = 5;

  private Phantoms() {}

  /** 8-bit images, each a bright rim around tissue with a few soft-edged inclusions. */
  public static Samples generate(int count, int height, int width, long seed) {
    Shape shape = Shape.of(height, width);
    Require.atLeast("count", count, 1);
    return Memory.guard(
        () -> "a set of " + count + " phantoms of " + shape,
        "generate fewer or smaller ones",
        () -> {
          Blocks.requireRoom(count, shape.size(), Encoding.PIXELS_8);
          return Samples.concat(
              Parallel.map(
                  count,
                  i ->
                      Samples.wrapPixels(
                          draw(height, width, Seeds.PHANTOMS.stream(seed, i)), shape)));
        });
  }

  private static byte[] draw(int height, int width, SplittableRandom random) {
    double[] image = new double[height * width];
    double across = random.nextDouble(0.65, 0.85);
    double down = random.nextDouble(0.8, 0.95);
    double tilt = random.nextDouble(-0.3, 0.3);
    double rim = random.nextDouble(0.7, 0.95);
    new Ellipse(0, 0, across, down, tilt).add(rim, image, width);
    new Ellipse(0, 0, across - 0.12, down - 0.12, tilt)
        .add(random.nextDouble(0.3, 0.45) - rim, image, width);
    for (int i = 0; i < INCLUSIONS; i++) {
      var inclusion =
          new Ellipse(
              random.nextDouble(-0.35, 0.35),
              random.nextDouble(-0.45, 0.45),
              random.nextDouble(0.08, 0.3),
              random.nextDouble(0.08, 0.3),
              random.nextDouble(Math.PI));
      inclusion.add(random.nextDouble(-0.3, 0.4), image, width);
    }
    byte[] pixels = new byte[image.length];
    for (int i = 0; i < image.length; i++) {
      pixels[i] = (byte) Math.max(0, Math.min(255, Math.round(255 * image[i])));
    }
    return pixels;
  }

  /** In coordinates that run from -1 to 1 across the image. */
  private record Ellipse(double x, double y, double across, double down, double tilt) {
    void add(double level, double[] image, int width) {
      int height = image.length / width;
      double cos = StrictMath.cos(tilt);
      double sin = StrictMath.sin(tilt);
      // The edge fades over about one pixel.
      double sharpness = Math.min(across, down) * Math.max(width, height) / 2;
      for (int row = 0; row < height; row++) {
        double dy = (2 * row + 1.0) / height - 1 - y;
        for (int column = 0; column < width; column++) {
          double dx = (2 * column + 1.0) / width - 1 - x;
          double u = (cos * dx + sin * dy) / across;
          double v = (cos * dy - sin * dx) / down;
          double cover = 0.5 + sharpness * (1 - Math.sqrt(u * u + v * v));
          if (cover > 0) {
            image[row * width + column] += cover < 1 ? level * cover : level;
          }
        }
      }
    }
  }
}
