package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.Memory;
import java.awt.image.ColorModel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleUnaryOperator;

/** Groups the pages of TIFFs into samples, as ImageJ, OME or tifffile described them. */
final class TiffStack {
  /** The files so far, so that each is opened once. */
  private final Map<Path, TiffFile> files = new ConcurrentHashMap<>();

  /** The pages that are in a sample already, as one of another file's stack may be. */
  private final Set<Plane> taken = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Reads a file's directories. Several threads may call this. */
  TiffFile open(Path path) {
    return files.computeIfAbsent(path, unused -> Failures.reading(path, () -> TiffFile.open(path)));
  }

  /** The samples that have a page in this file, less those that an earlier call gave. */
  List<Picture> pictures(Path path) throws IOException {
    TiffFile file = open(path);
    var imageJ = new ImageJLayout(file.description());
    boolean microscopy = imageJ.isPresent() || OmeLayout.describes(file.description());
    Optional<DoubleUnaryOperator> calibration = imageJ.calibration();
    List<Picture> pictures = new ArrayList<>();
    for (Plane[][] sample :
        taken.containsAll(file.pages()) ? List.<Plane[][]>of() : samples(file)) {
      if (!taken.contains(sample[0][0])) {
        Arrays.stream(sample).forEach(slice -> Collections.addAll(taken, slice));
        pictures.add(picture(sample, microscopy, calibration));
      }
    }
    return pictures;
  }

  private List<Plane[][]> samples(TiffFile file) throws IOException {
    var imageJ = new ImageJLayout(file.description());
    if (OmeLayout.describes(file.description())) {
      return new OmeLayout(file, this::open).samples();
    }
    return imageJ.isPresent() && file.pages().size() > 1
        ? imageJ.samples(file.pages())
        : TifffileLayout.samples(file.pages());
  }

  /** The sample of these planes, which are by slice and then by channel. */
  private static Picture picture(
      Plane[][] planes, boolean microscopy, Optional<DoubleUnaryOperator> stated)
      throws IOException {
    Plane first = planes[0][0];
    for (Plane plane : Arrays.stream(planes).flatMap(Arrays::stream).toList()) {
      if (!plane.isLike(first)) {
        throw new IOException(
            "page "
                + (plane.number() + 1)
                + " differs in size or type from the other channels and slices");
      }
    }
    TiffPage page = first.page();
    int channels = planes[0].length;
    Optional<DoubleUnaryOperator> calibration = stated.filter(line -> Rasters.isPixels(page.type));
    NumberType type = calibration.isPresent() ? NumberType.FLOAT32 : page.type;
    if ((double) planes.length * channels * first.length() / page.type.bytes() * type.bytes()
        > Memory.MAX_ARRAY) {
      throw new IOException("its channels and slices together pass the limit of 2 GB a sample");
    }
    boolean asPage = channels == 1 && first.hasPagesBands();
    // In microscopy, and over more than 8 bits, a palette is only a way to display measured values.
    ColorModel palette = asPage && !microscopy && page.bits <= Byte.SIZE ? page.palette() : null;
    ColorModel model =
        palette != null
            ? palette
            : Rasters.model(type, page.bits, channels * first.bands(), asPage && page.hasAlpha());
    return new Picture(
        first.file(),
        FileNames.of(first.file().path())
            + (first.number() > 0 ? ", page " + (first.number() + 1) + "," : ""),
        planes.length,
        first.height(),
        first.width(),
        model,
        () -> {
          byte[] stored = read(planes);
          byte[] numbers = calibration.map(line -> calibrated(stored, page, line)).orElse(stored);
          return Rasters.image(
              numbers, page.order(), type, model, planes.length * first.height(), first.width());
        });
  }

  private static byte[] calibrated(byte[] stored, TiffPage page, DoubleUnaryOperator line) {
    ByteBuffer numbers = ByteBuffer.wrap(stored).order(page.order());
    ByteBuffer values =
        ByteBuffer.allocate(stored.length / page.type.bytes() * Float.BYTES).order(page.order());
    for (int i = 0; values.hasRemaining(); i++) {
      values.putFloat((float) line.applyAsDouble(page.type.get(numbers, i)));
    }
    return values.array();
  }

  private static byte[] read(Plane[][] planes) throws IOException {
    Plane first = planes[0][0];
    int channels = planes[0].length;
    if (planes.length * channels == 1) {
      return first.numbers().run();
    }
    byte[] sample = new byte[planes.length * channels * first.length()];
    int pixel = first.bands() * first.page().type.bytes();
    for (int slice = 0; slice < planes.length; slice++) {
      for (int channel = 0; channel < channels; channel++) {
        Plane plane = planes[slice][channel];
        if (!plane.file().equals(first.file())) {
          plane.file().requireUnchanged();
        }
        TiffRows.interleave(
            plane.numbers().run(),
            first.height() * first.width(),
            pixel,
            sample,
            slice * channels * first.length() + channel * pixel,
            channels * pixel);
      }
    }
    return sample;
  }
}
