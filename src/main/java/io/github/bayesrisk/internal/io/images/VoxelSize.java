package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The size of a stack's voxels and the time between its frames, in the form that ImageJ reads.
 *
 * @param across pixels in a unit of length, along a row
 * @param down the same along a column
 * @param unit TIFF's code for that unit, which is 1 if only the settings name it
 * @param settings lines for the description, such as {@code spacing=0.3}
 * @param timeSeries whether the images are frames, and not slices
 */
record VoxelSize(double across, double down, int unit, String settings, boolean timeSeries) {
  static final VoxelSize UNKNOWN = new VoxelSize(1, 1, 1, "", false);

  /** The unit of a TIFF that states none. */
  private static final int INCH = 2;

  private static final List<String> IMAGE_J_KEYS =
      List.of(
          "unit",
          "yunit",
          "zunit",
          "spacing",
          "finterval",
          "tunit",
          "xorigin",
          "yorigin",
          "zorigin");

  /** What ImageJ's or OME's description says, or else the TIFF's own resolution. */
  static VoxelSize of(TiffFile file) throws IOException {
    TiffDirectory fields = file.fields();
    var imageJ = new ImageJLayout(file.description());
    var stated =
        new VoxelSize(
            fields.ratio(Tag.X_RESOLUTION),
            fields.ratio(Tag.Y_RESOLUTION),
            fields.number(
                Tag.RESOLUTION_UNIT, fields.numbers(Tag.X_RESOLUTION).length > 0 ? INCH : 1),
            IMAGE_J_KEYS.stream()
                .map(key -> line(key, imageJ.setting(key).orElse("")))
                .collect(Collectors.joining()),
            imageJ.count("frames") > 1);
    return OmeLayout.describes(file.description())
        ? stated.with(new OmeLayout(file, TiffFile::open))
        : stated;
  }

  private VoxelSize with(OmeLayout ome) throws IOException {
    String width = ome.setting("PhysicalSizeX");
    String height = ome.setting("PhysicalSizeY");
    String lines =
        line("spacing", ome.setting("PhysicalSizeZ"))
            + line("finterval", ome.setting("TimeIncrement"))
            + line("tunit", ome.setting("TimeIncrementUnit"));
    boolean frames = !Set.of("", "1").contains(ome.setting("SizeT"));
    if (width.isEmpty() || height.isEmpty()) {
      return new VoxelSize(across, down, unit, lines, frames);
    }
    for (String axis : List.of("X", "Y", "Z")) {
      String name = ome.setting("PhysicalSize" + axis + "Unit");
      lines +=
          line(
              axis.equals("X") ? "unit" : axis.toLowerCase(Locale.ROOT) + "unit",
              name.isEmpty() ? "um" : name);
    }
    return new VoxelSize(
        1 / Require.positive("PhysicalSizeX", Double.parseDouble(width)),
        1 / Require.positive("PhysicalSizeY", Double.parseDouble(height)),
        1,
        lines,
        frames);
  }

  /** A description is ASCII, in which ImageJ takes a u for any way of writing micro. */
  private static String line(String key, String value) {
    return value.isEmpty()
        ? ""
        : key + "=" + value.replaceAll("[µμ\\uFFFD]|&#(181|xB5);", "u").replace('Å', 'A') + "\n";
  }
}
