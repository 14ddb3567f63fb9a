package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.FileVersion;
import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import io.github.bayesrisk.internal.support.Memory;
import java.awt.image.ColorModel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Groups the pages of a TIFF into samples. Thumbnails, overviews and masks are left out. */
final class TiffStack {
  /** The bits of NewSubfileType for a reduced copy and for a transparency mask. */
  private static final int NO_PAGE = 0b101;

  /** The same in the older SubfileType. */
  private static final int REDUCED = 2;

  private final FileVersion file;
  private final List<TiffPage> pages = new ArrayList<>();
  private final String description;
  private final int count;

  private TiffStack(FileVersion file) throws IOException {
    this.file = file;
    try (var bytes = new OpenFile(file.path())) {
      List<TiffDirectory> directories = TiffDirectory.read(bytes, Integer.MAX_VALUE);
      for (int i = 0; i < directories.size(); i++) {
        TiffDirectory fields = directories.get(i);
        if ((fields.number(Tag.NEW_SUBFILE_TYPE, 0) & NO_PAGE) == 0
            && fields.number(Tag.SUBFILE_TYPE, 1) != REDUCED) {
          pages.add(new TiffPage(fields, i));
        }
      }
      if (pages.isEmpty()) {
        throw new IOException(
            "its pages are only previews, as in a camera's raw file; export the image as a plain"
                + " TIFF");
      }
      description = directories.get(0).description();
      // ImageJ beyond 4 GB, and MetaMorph always, give only the first page a directory.
      TiffPage first = pages.get(0);
      int stated =
          Math.max(
              Hyperstack.statedPages(description, first),
              directories.get(0).numbers(Tag.METAMORPH_PLANES).length);
      count = pages.size() == 1 && first.isRaw() ? Math.max(1, stated) : pages.size();
      for (TiffPage page : pages) {
        page.requireWithin(bytes.size(), count - pages.size());
      }
    }
  }

  static List<Picture> pictures(FileVersion file) throws IOException {
    var stack = new TiffStack(file);
    List<Picture> pictures = new ArrayList<>();
    for (int[][] sample : Hyperstack.samples(stack.description, stack.page(0), stack.count)) {
      pictures.add(stack.picture(sample));
    }
    return pictures;
  }

  private TiffPage page(int number) {
    return pages.get(Math.min(number, pages.size() - 1));
  }

  /** The sample whose pages have these numbers, by slice and then by channel. */
  private Picture picture(int[][] numbers) throws IOException {
    TiffPage first = page(numbers[0][0]);
    for (int number : Arrays.stream(numbers).flatMapToInt(Arrays::stream).toArray()) {
      TiffPage page = page(number);
      if (page.height != first.height
          || page.width != first.width
          || page.bands != first.bands
          || page.type != first.type
          || page.bits != first.bits) {
        throw new IOException(
            "page " + (number + 1) + " differs in size or type from the other channels and slices");
      }
    }
    int channels = numbers[0].length;
    if ((double) numbers.length * channels * first.length() > Memory.MAX_ARRAY) {
      throw new IOException("its channels and slices together pass the limit of 2 GB a sample");
    }
    // To ImageJ a palette is only a way to display measured values.
    ColorModel palette = channels > 1 || Hyperstack.isImageJ(description) ? null : first.palette();
    ColorModel model =
        palette != null
            ? palette
            : Rasters.model(
                first.type, first.bits, channels * first.bands, channels == 1 && first.hasAlpha());
    return new Picture(
        file,
        FileNames.of(file.path())
            + (numbers[0][0] > 0 ? ", page " + (numbers[0][0] + 1) + "," : ""),
        numbers.length,
        first.height,
        first.width,
        model,
        () ->
            Rasters.image(
                read(numbers),
                first.order(),
                first.type,
                model,
                numbers.length * first.height,
                first.width));
  }

  private byte[] read(int[][] numbers) throws IOException {
    TiffPage first = page(numbers[0][0]);
    int channels = numbers[0].length;
    if (numbers.length * channels == 1) {
      return read(numbers[0][0]);
    }
    byte[] sample = new byte[numbers.length * channels * first.length()];
    int pixel = first.bands * first.type.bytes();
    for (int slice = 0; slice < numbers.length; slice++) {
      for (int channel = 0; channel < channels; channel++) {
        TiffRows.interleave(
            read(numbers[slice][channel]),
            first.height * first.width,
            pixel,
            sample,
            slice * channels * first.length() + channel * pixel,
            channels * pixel);
      }
    }
    return sample;
  }

  private byte[] read(int number) throws IOException {
    return page(number).read(file.path(), Math.max(0, number - pages.size() + 1));
  }
}
