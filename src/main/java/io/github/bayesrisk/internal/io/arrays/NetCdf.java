package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.io.NumberType;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the attributes of NetCDF's conventions say about a dataset, in any HDF5 file. */
final class NetCdf {
  /** What NetCDF leaves in values that were never written, by type. Bytes have no such mark. */
  private static final Map<String, Double> UNWRITTEN =
      Map.of(
          "i2",
          -32_767.0,
          "u2",
          65_535.0,
          "i4",
          -2_147_483_647.0,
          "u4",
          4_294_967_295.0,
          "i8",
          -0x1p63,
          "u8",
          0x1p64,
          "f4",
          0x1.ep122,
          "f8",
          0x1.ep122);

  private NetCdf() {}

  /** Whether the dataset only gives an axis its length, and has no values. */
  static boolean isOnlyADimension(Dataset dataset) {
    return text(dataset, "NAME").startsWith("This is a netCDF dimension but not");
  }

  /** The header with the dataset's scale, offset, sign and marks of missing values. */
  static ArrayHeader described(ArrayHeader plain, Dataset dataset) throws IOException {
    boolean unsigned =
        text(dataset, "_Unsigned").equalsIgnoreCase("true") && plain.code().startsWith("i");
    double wrap = unsigned ? Math.scalb(1.0, Byte.SIZE * plain.type().bytes()) : 0;
    boolean single = plain.type() == NumberType.FLOAT32;
    boolean netCdf =
        dataset.getAttributes().keySet().stream().anyMatch(name -> name.startsWith("_Netcdf4"));
    List<Double> fill = numbers(dataset, "_FillValue");
    Set<Double> missing =
        Stream.concat(
                fill.isEmpty() && netCdf
                    ? Stream.ofNullable(UNWRITTEN.get(plain.code()))
                    : fill.stream(),
                numbers(dataset, "missing_value").stream())
            .filter(mark -> !mark.isNaN())
            .map(mark -> single ? mark.floatValue() : mark < 0 ? mark + wrap : mark)
            .collect(Collectors.toSet());
    return new ArrayHeader(
        unsigned ? plain.code().replace('i', 'u') : plain.code(),
        plain.order(),
        plain.fortranOrder(),
        plain.dimensions(),
        plain.length(),
        new Packing(one(dataset, "scale_factor", 1), one(dataset, "add_offset", 0), missing),
        false);
  }

  private static double one(Dataset dataset, String name, double otherwise) throws IOException {
    List<Double> numbers = numbers(dataset, name);
    if (numbers.size() != 1 && dataset.getAttribute(name) != null) {
      throw new IOException(
          "its attribute " + name + " is not one number; unpack it, and export it as .npy");
    }
    return numbers.isEmpty() ? otherwise : numbers.get(0);
  }

  private static List<Double> numbers(Dataset dataset, String name) {
    return values(dataset, name)
        .filter(Number.class::isInstance)
        .map(value -> ((Number) value).doubleValue())
        .toList();
  }

  private static String text(Dataset dataset, String name) {
    return values(dataset, name).map(String::valueOf).collect(Collectors.joining());
  }

  private static Stream<Object> values(Dataset dataset, String name) {
    Attribute attribute = dataset.getAttribute(name);
    Object data = attribute == null ? null : attribute.getData();
    return data != null && data.getClass().isArray()
        ? IntStream.range(0, Array.getLength(data)).mapToObj(i -> Array.get(data, i))
        : Stream.ofNullable(data);
  }
}
