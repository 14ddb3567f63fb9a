package io.github.bayesrisk.internal.io.images;

import com.twelvemonkeys.imageio.plugins.tiff.BigTIFFImageReaderSpi;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.FileVersion;
import io.github.bayesrisk.internal.io.NumberType;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.FileImageInputStream;
import javax.imageio.stream.ImageInputStream;

/** What is left to ImageIO's decoders: PNG, JPEG and BMP, and the fax and JPEG pages of a TIFF. */
final class DecodedImages {
  /**
   * A damaged JPEG draws only a warning from its decoder, which then makes up the missing pixels.
   */
  private static final Pattern DAMAGE =
      Pattern.compile("(?i)truncated|premature|corrupt JPEG data: (bad|found)");

  private static final int PNG_SIGNATURE_BYTES = 8;
  private static final String PNG_METADATA = "javax_imageio_png_1.0";

  private interface Use<T> {
    T apply(ImageReader reader) throws IOException;
  }

  private DecodedImages() {}

  static Picture picture(FileVersion file) throws IOException {
    byte[] bytes = Files.readAllBytes(file.path());
    requireOneFrame(bytes);
    Orientation orientation = JpegMarkers.orientation(bytes);
    return withJdkReader(
        bytes,
        reader -> {
          int height = orientation.transposes() ? reader.getWidth(0) : reader.getHeight(0);
          int width = orientation.transposes() ? reader.getHeight(0) : reader.getWidth(0);
          ColorModel model = withTransparentGrey(typeOf(reader).getColorModel(), reader);
          return new Picture(
              file,
              FileNames.of(file.path()),
              1,
              height,
              width,
              model,
              () -> orientation.apply(decode(file.path(), model)));
        });
  }

  static IOException otherColours() {
    return new IOException(
        "its colours, such as CMYK or Lab, are not supported; convert it to RGB");
  }

  /** An animated PNG counts its frames in a chunk that the decoder passes over. */
  private static void requireOneFrame(byte[] file) throws IOException {
    ByteBuffer chunks = ByteBuffer.wrap(file);
    boolean png = file.length > PNG_SIGNATURE_BYTES && file[1] == 'P';
    // A chunk is its length, its name, its content and a checksum.
    for (long at = PNG_SIGNATURE_BYTES;
        png && at + 3 * Integer.BYTES <= file.length;
        at += Integer.toUnsignedLong(chunks.getInt((int) at)) + 3 * Integer.BYTES) {
      String name =
          new String(file, (int) at + Integer.BYTES, Integer.BYTES, StandardCharsets.US_ASCII);
      if (name.equals("acTL") && chunks.getInt((int) at + 2 * Integer.BYTES) > 1) {
        throw new IOException(
            "it is an animated PNG, which is not supported; save its frames as a TIFF stack or a"
                + " folder of images");
      }
    }
  }

  private static BufferedImage decode(Path path, ColorModel model) throws IOException {
    return withJdkReader(
        Files.readAllBytes(path),
        reader -> {
          ImageReadParam settings = reader.getDefaultReadParam();
          settings.setDestination(
              typeOf(reader).createBufferedImage(reader.getWidth(0), reader.getHeight(0)));
          return new BufferedImage(model, reader.read(0, settings).getRaster(), false, null);
        });
  }

  /** The decoder's first choice, with its bands in our order if it can, or a palette's indices. */
  private static ImageTypeSpecifier typeOf(ImageReader reader) throws IOException {
    List<ImageTypeSpecifier> types = new ArrayList<>();
    reader.getImageTypes(0).forEachRemaining(types::add);
    if (types.isEmpty()
        || types.get(0).getColorModel().getColorSpace().getType() == ColorSpace.TYPE_CMYK) {
      throw otherColours();
    }
    ImageTypeSpecifier first = types.get(0);
    Stream<ImageTypeSpecifier> indexed =
        types.stream().filter(type -> type.getColorModel() instanceof IndexColorModel);
    Stream<ImageTypeSpecifier> inOrder =
        types.stream()
            .filter(
                type ->
                    type.getColorModel().equals(first.getColorModel())
                        && type.getSampleModel() instanceof PixelInterleavedSampleModel layout
                        && layout.getBandOffsets()[0] == 0);
    return Stream.concat(indexed, inOrder).findFirst().orElse(first);
  }

  /** The JDK forgets the transparent value of a grey PNG with fewer than 8 bits. */
  private static ColorModel withTransparentGrey(ColorModel model, ImageReader reader)
      throws IOException {
    if (model instanceof IndexColorModel greys
        && reader.getFormatName().equals("png")
        && ((IIOMetadataNode) reader.getImageMetadata(0).getAsTree(PNG_METADATA))
                .getElementsByTagName("tRNS_Grayscale")
                .item(0)
            instanceof IIOMetadataNode node) {
      byte[] levels = new byte[greys.getMapSize()];
      greys.getReds(levels);
      return new IndexColorModel(
          greys.getPixelSize(),
          levels.length,
          levels,
          levels,
          levels,
          Integer.parseInt(node.getAttribute("gray")));
    }
    return model;
  }

  /** The numbers of the page that has this index, as {@link TiffPage#read} gives them. */
  static byte[] tiffPage(Path path, int index, TiffPage page, boolean whiteIsZero)
      throws IOException {
    BufferedImage image;
    try (ImageInputStream in =
        FileNames.isLocal(path)
            ? new FileImageInputStream(path.toFile())
            : new ByteArrayImageInputStream(Files.readAllBytes(path))) {
      ImageReader tiff = new BigTIFFImageReaderSpi().createReaderInstance(null);
      tiff.setInput(in);
      image = withReader(tiff, reader -> reader.read(index));
    }
    Raster raster = image.getRaster();
    int white = (1 << raster.getSampleModel().getSampleSize(0)) - 1;
    if (raster.getNumBands() != page.bands
        || raster.getWidth() != page.width
        || raster.getHeight() != page.height
        || page.type != NumberType.UINT8) {
      throw new IOException(
          "its kind of JPEG or YCbCr page is not supported; save it as RGB, with Deflate or LZW");
    }
    // For display, the decoder gives such a page a palette or else inverts it.
    boolean inverted = whiteIsZero && !(image.getColorModel() instanceof IndexColorModel);
    byte[] numbers = new byte[page.length()];
    int[] row = new int[page.width * page.bands];
    for (int y = 0; y < page.height; y++) {
      raster.getPixels(0, y, page.width, 1, row);
      for (int i = 0; i < row.length; i++) {

        numbers[y * row.length + i] =
            (byte) ((inverted ? white - row[i] : row[i]) * ((1 << page.bits) - 1) / white);
      }
    }
    return numbers;
  }

  /** Other plug-ins on the class path would give other values. */
  private static <T> T withJdkReader(byte[] bytes, Use<T> use) throws IOException {
    JpegMarkers.hideProfile(bytes);
    try (var in = new ByteArrayImageInputStream(bytes)) {
      for (Iterator<ImageReader> readers = ImageIO.getImageReaders(in); readers.hasNext(); ) {
        ImageReader reader = readers.next();
        if (reader.getClass().getModule() == ImageIO.class.getModule()
            && Set.of("png", "JPEG", "bmp").contains(reader.getFormatName())) {
          reader.setInput(in, false, true);
          return withReader(reader, use);
        }
      }
    }
    throw new IOException("it is not a PNG, JPEG, TIFF or BMP image");
  }

  private static <T> T withReader(ImageReader reader, Use<T> use) throws IOException {
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
    try {
      T result = Failures.inLibrary("image", () -> use.apply(reader));
      for (String warning : warnings) {
        if (DAMAGE.matcher(warning).find()) {
          throw new IOException("the image is damaged or truncated (" + warning + ")");
        }
      }
      return result;
    } finally {
      reader.dispose();
    }
  }
}
