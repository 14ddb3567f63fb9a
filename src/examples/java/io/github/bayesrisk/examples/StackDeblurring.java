package io.github.bayesrisk.examples;

import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Deblurs a simulated z-stack of cells, by Richardson-Lucy and by {@link Restoration}. */
public final class StackDeblurring {
  private static final int DEPTH = 40;
  private static final int SIDE = 96;
  private static final int CELLS = 14;
  private static final Shape SHAPE = Shape.volume(DEPTH, SIDE, SIDE);

  private StackDeblurring() {}

  /** Writes {@code target/volumes.png}. */
  public static void main(String[] arguments) {
    System.setProperty("java.awt.headless", "true");
    Samples cells = cells();
    GaussianBlur lens = GaussianBlur.alongAxes(SHAPE, 2, 1, 1);
    Samples observed = Noise.poissonGaussian(0.01, 0).addTo(lens.apply(cells), ExampleData.SEED);
    // Richardson-Lucy gets the count that is best on this very stack, which no user could know.
    Samples classical =
        IntStream.of(5, 10, 15, 20, 30, 45)
            .mapToObj(iterations -> RichardsonLucy.of(lens, iterations).apply(observed))
            .max(Comparator.comparingDouble(each -> Metrics.psnr(cells, each).mean()))
            .orElseThrow();
    Samples restored = Restoration.of(lens, Noise.estimate(observed)).apply(observed);
    ImageGrid.of("truth", cells)
        .withRow(label("observed", cells, observed), observed)
        .withRow(label("RichardsonLucy", cells, classical), classical)
        .withRow(label("Restoration", cells, restored), restored)
        .write(Path.of("target", "volumes.png"));
  }

  private static String label(String name, Samples truth, Samples estimate) {
    return String.format(Locale.ROOT, "%s, %.1f dB", name, Metrics.psnr(truth, estimate).mean());
  }

  /** Balls with a bright membrane and a dimmer nucleus, on a faint background. */
  private static Samples cells() {
    var random = new SplittableRandom(ExampleData.SEED);
    float[] values = new float[SHAPE.size()];
    for (int cell = 0; cell < CELLS; cell++) {
      double z = random.nextDouble(0.25, 0.75) * DEPTH;
      double y = random.nextDouble(SIDE);
      double x = random.nextDouble(SIDE);
      double radius = random.nextDouble(8, 15);
      for (int i = 0; i < values.length; i++) {
        int page = i / (SIDE * SIDE);
        int row = i / SIDE % SIDE;
        double distance = Math.hypot(page - z, Math.hypot(row - y, i % SIDE - x));
        double membrane = 0.9 * Math.exp(-Math.pow(distance - radius, 2));
        double nucleus = distance < 0.4 * radius ? 0.5 : 0;
        values[i] = (float) Math.max(values[i], 0.03 + membrane + nucleus);
      }
    }
    return Samples.wrap(values, SHAPE);
  }
}
