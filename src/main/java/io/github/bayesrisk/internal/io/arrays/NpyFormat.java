package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.io.NumberType;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The header of NumPy's {@code .npy} files, versions 1 to 3: a magic string and a Python
 * dictionary.
 */
public final class NpyFormat {
  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final int MAX_HEADER = 1 << 20;

  /** NumPy's own limit. */
  private static final int MAX_AXES = 64;

  /** NumPy pads a header to a multiple of this. */
  private static final int ALIGNMENT = 64;

  private static final Pattern TYPE =
      entry("descr", "(?:['\"]([<>|=]?)([a-zA-Z][^'\"]{0,20})['\"]|\\[)");
  private static final Pattern FORTRAN = entry("fortran_order", "(True|False)");
  private static final Pattern SHAPE = entry("shape", "\\(([\\d\\sL,]{0,2000})\\)");
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private NpyFormat() {}

  private static Pattern entry(String key, String value) {
    return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+" + value);
  }

  public static boolean matches(byte[] start) {
    return start.length >= MAGIC.length
        && Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  public static ArrayHeader parse(DataInputStream in) throws IOException {
    if (!matches(in.readNBytes(MAGIC.length))) {
      throw new IOException("it does not start as a .npy array does");
    }
    int version = in.readUnsignedByte();
    if (in.readUnsignedByte() != 0 || version < 1 || version > 3) {
      throw new IOException("its .npy version is not 1.0, 2.0 or 3.0");
    }
    int length =
        version == 1
            ? Short.toUnsignedInt(Short.reverseBytes(in.readShort()))
            : Integer.reverseBytes(in.readInt());
    if (length < 0 || length > MAX_HEADER) {
      throw new IOException(
          "its header claims "
              + Integer.toUnsignedString(length)
              + " bytes, but the limit is "
              + MAX_HEADER);
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    String text = new String(bytes, StandardCharsets.UTF_8);
    Matcher type = find(TYPE, "descr", text);
    if (type.group(2) == null) {
      throw new IOException(
          "the array is structured, with named fields; save a plain numeric array");
    }
    return new ArrayHeader(
        switch (type.group(2)) {
          case "c8" -> NumberType.PAIR_OF + NumberType.FLOAT32.code();
          case "c16" -> NumberType.PAIR_OF + NumberType.FLOAT64.code();
          default -> type.group(2);
        },
        type.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
        find(FORTRAN, "fortran_order", text).group(1).equals("True"),
        dimensions(find(SHAPE, "shape", text).group(1)),
        MAGIC.length + (version == 1 ? 4 : 6) + length);
  }

  private static Matcher find(Pattern pattern, String key, String text) throws IOException {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.find()) {
      throw new IOException("its header is damaged: it has no valid '" + key + "'");
    }
    return matcher;
  }

  private static List<Integer> dimensions(String tuple) throws IOException {
    List<Integer> dimensions = new ArrayList<>();
    for (Matcher number = NUMBER.matcher(tuple); number.find(); ) {
      double length = Double.parseDouble(number.group());
      if (length > Integer.MAX_VALUE || dimensions.size() == MAX_AXES) {
        throw new IOException(
            "its header promises the shape ("
                + tuple
                + "), but the limit is "
                + MAX_AXES
                + " axes, each below 2^31");
      }
      dimensions.add((int) length);
    }
    return dimensions;
  }

  /** Writes a version 1 header for little-endian values in C order. */
  public static void writeHeader(String code, int[] dimensions, OutputStream out)
      throws IOException {
    String shape =
        Arrays.stream(dimensions).mapToObj(length -> length + ",").collect(Collectors.joining(" "));
    String dictionary =
        "{'descr': '<" + code + "', 'fortran_order': False, 'shape': (" + shape + "), }";
    int prefix = MAGIC.length + 4;
    String text =
        dictionary + " ".repeat(Math.floorMod(-prefix - dictionary.length() - 1, ALIGNMENT)) + "\n";
    out.write(MAGIC);
    out.write(new byte[] {1, 0, (byte) text.length(), (byte) (text.length() >> 8)});
    out.write(text.getBytes(StandardCharsets.US_ASCII));
  }
}
