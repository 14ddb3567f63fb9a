package io.github.bayesrisk.examples;

import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Denoises the file that the argument names, or with {@code -Dpsf=FILE} deblurs it. {@code
 * -Dnoise=SIGMA} adds noise first, for a trial on a clean image.
 */
public final class RestorePhoto {
  private RestorePhoto() {}

  /** Writes {@code target/restored.tif} or {@code .png}, and {@code target/before-after.jpg}. */
  public static void main(String[] arguments) {
    System.setProperty("java.awt.headless", "true");
    if (arguments.length == 0) {
      throw new IllegalArgumentException("name an image file, as in -Dexec.args=photo.png");
    }
    // Maven splits its argument at spaces, so a path that has some arrives in pieces.
    Samples image = whole(SampleFiles.read(Path.of(String.join(" ", arguments))));
    Samples before =
        Noise.white(Double.parseDouble(System.getProperty("noise", "0")))
            .addTo(image, ExampleData.SEED);
    String psf = System.getProperty("psf");
    Restoration method =
        psf == null
            ? Restoration.denoising()
            : Restoration.deblurring(whole(SampleFiles.read(Path.of(psf))));
    Noise noise = method.noiseIn(before);
    System.out.println(before + ", has " + noise);
    Samples after = Progress.console().during(() -> method.withNoise(noise).apply(before).load());

    // PNG holds 8 bits, so anything finer goes to a TIFF of floats.
    boolean picture =
        image.encoding().bytes() == Byte.BYTES
            && !image.shape().isVolume()
            && image.shape().channels() <= 4;
    Path result = Path.of("target", picture ? "restored.png" : "restored.tif");
    SampleFiles.write(after, result);
    Path comparison = Path.of("target", "before-after.jpg");
    ImageGrid both = ImageGrid.of("", visible(Samples.concat(List.of(before, after))));
    SampleFiles.write(Samples.ofImages(List.of(both.toImage())), comparison);
    System.out.println("wrote " + result + " and " + comparison);
  }

  /** A file's rows as one image, or its pages as one volume. */
  private static Samples whole(Samples parts) {
    return parts.count() == 1
        ? parts
        : parts.shape().isFlat() ? parts.asOneSample() : parts.asVolume();
  }

  /** Pixels as they are, and other numbers from their lowest to their highest. */
  private static Samples visible(Samples images) {
    if (images.unit() == Scale.Unit.PIXELS) {
      return images;
    }
    DoubleSummaryStatistics range = Arrays.stream(images.get(1)).summaryStatistics();
    return images.rescaled(range.getMin(), Math.nextUp(range.getMax()));
  }
}
