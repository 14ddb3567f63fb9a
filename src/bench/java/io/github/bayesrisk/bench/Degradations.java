package io.github.bayesrisk.bench;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.io.SampleFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;

/** What happens to pictures on their way to a user: blurs, crops and file formats. */
final class Degradations {
  private static final Path FOLDER = Path.of("target", "bench", "restoration");

  private Degradations() {}

  /** One picture with a function's value at each position. It may be NaN. */
  static Samples picture(Shape shape, IntToDoubleFunction value) {
    double[] values = IntStream.range(0, shape.size()).mapToDouble(value).toArray();
    return Samples.wrapMasked(values, shape).withUnit(Scale.Unit.PIXELS);
  }

  static Samples each(Samples image, DoubleUnaryOperator function) {
    double[] values = image.get(0);
    return picture(image.shape(), i -> function.applyAsDouble(values[i]));
  }

  static Samples clipped(Samples image) {
    return each(image, value -> Math.max(0, Math.min(1, value)));
  }

  static Samples crop(Samples image, int top, int left, int height, int width) {
    double[] values = image.get(0);
    int channels = image.shape().channels();
    int row = image.shape().width() * channels;
    int run = width * channels;
    return picture(
        image.shape().withSpatialAxes(height, width),
        i -> values[(top + i / run) * row + left * channels + i % run]);
  }

  /** A kernel with a sum of 1, from its weight at each offset down and across. */
  static Samples kernel(int radius, DoubleBinaryOperator weight) {
    int side = 2 * radius + 1;
    Samples kernel =
        picture(
            Shape.of(side, side),
            i -> weight.applyAsDouble(Math.floorDiv(i, side) - radius, i % side - radius));
    return kernel.scaled(1 / Arrays.stream(kernel.get(0)).sum());
  }

  static Samples gaussian(double sigma) {
    return kernel(
        (int) Math.ceil(3 * sigma), (y, x) -> Math.exp(-(y * y + x * x) / 2 / sigma / sigma));
  }

  /** The part of the blurred image that needs nothing from outside. */
  static Samples blurred(Samples image, Samples kernel) {
    return Convolution.of(image.shape(), kernel).withPadding(Padding.VALID).apply(image);
  }

  /** The part of an image that {@link #blurred} shows, for a kernel of odd lengths. */
  static Samples frame(Samples image, Samples kernel) {
    int down = kernel.shape().height() / 2;
    int across = kernel.shape().width() / 2;
    return crop(
        image, down, across, image.shape().height() - 2 * down, image.shape().width() - 2 * across);
  }

  /** The picture as it is after being written and read: "png", "16.tif", "tif" or "90.jpg". */
  static Samples saved(Samples image, String format) {
    try {
      Path file = Files.createDirectories(FOLDER).resolve("picture." + format);
      Files.deleteIfExists(file);
      if (format.endsWith(".jpg")) {
        writeJpeg(image, Integer.parseInt(format.substring(0, format.indexOf('.'))), file);
      } else if (format.startsWith("16")) {
        SampleFiles.write16Bit(clipped(image), file);
      } else {
        SampleFiles.write(format.equals("png") ? clipped(image) : image, file);
      }
      return SampleFiles.readMasked(file).load();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void writeJpeg(Samples image, int quality, Path file) throws IOException {
    ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
    ImageWriteParam settings = writer.getDefaultWriteParam();
    settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
    settings.setCompressionQuality(quality / 100f);
    try (ImageOutputStream stream = ImageIO.createImageOutputStream(file.toFile())) {
      writer.setOutput(stream);
      writer.write(null, new IIOImage(clipped(image).toImage(0), null, null), settings);
    } finally {
      writer.dispose();
    }
  }

  /** In dB with a peak of 1, over the values that the truth has. */
  static double psnr(Samples truth, Samples estimate) {
    double[] right = truth.get(0);
    double[] found = estimate.get(0);
    return -10
        * Math.log10(
            IntStream.range(0, right.length)
                .filter(i -> !Double.isNaN(right[i]))
                .mapToDouble(i -> (right[i] - found[i]) * (right[i] - found[i]))
                .average()
                .orElseThrow());
  }
}
