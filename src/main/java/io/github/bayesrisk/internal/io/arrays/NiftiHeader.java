package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.ImageShapes;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.support.Require;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The header of a NIfTI-1 or NIfTI-2 file, by the field names of nifti1.h and nifti2.h. The file's
 * first axis, x, runs fastest, so its (x, y, z, t) is our (sample, depth, height, width) as it
 * lies.
 *
 * @param voxels the depth, height and width
 */
public record NiftiHeader(ArrayHeader array, List<Integer> voxels, Geometry geometry) {
  /**
   * Where the voxels lie in space.
   *
   * @param pixdim the handedness, and then the spacing along each axis
   * @param transforms the qform's quaternion and offset, and then the sform's three rows
   */
  public record Geometry(
      List<Double> pixdim, int units, int qformCode, int sformCode, List<Double> transforms) {
    /** Voxels of size 1, with no stated place. */
    public static final Geometry UNKNOWN =
        new Geometry(Collections.nCopies(AXES, 1.0), 0, 0, 0, Collections.nCopies(TRANSFORMS, 0.0));
  }

  /** The offsets of a version's fields. Version 2 widens them to 64 bits, or 32 for the codes. */
  private record Layout(
      int size,
      int magic,
      int datatype,
      int dim,
      int pixdim,
      int voxOffset,
      int sclSlope,
      int xyztUnits,
      int qformCode,
      int quatern) {}

  private static final Layout ONE = new Layout(348, 344, 70, 40, 76, 108, 112, 123, 252, 256);
  private static final Layout TWO = new Layout(540, 4, 12, 16, 104, 168, 176, 500, 344, 352);

  /** The entries of dim and pixdim, of which the first is no axis. */
  private static final int AXES = 8;

  private static final int TRANSFORMS = 18;

  /** Four bytes follow the header and say whether it has extensions. */
  private static final int EXTENDER = 4;

  private static final int RGB = 128;
  private static final int RGBA = 2304;
  private static final Map<Integer, String> TYPES =
      Map.ofEntries(
          Map.entry(2, "u1"),
          Map.entry(4, "i2"),
          Map.entry(8, "i4"),
          Map.entry(16, "f4"),
          Map.entry(32, NumberType.PAIR_OF + "f4"),
          Map.entry(64, "f8"),
          Map.entry(256, "i1"),
          Map.entry(512, "u2"),
          Map.entry(768, "u4"),
          Map.entry(1024, "i8"),
          Map.entry(1280, "u8"),
          Map.entry(1792, NumberType.PAIR_OF + "f8"));

  public static boolean matches(byte[] start) {
    int size = start.length < Integer.BYTES ? 0 : ByteBuffer.wrap(start).getInt();
    return isSize(size) || isSize(Integer.reverseBytes(size));
  }

  private static boolean isSize(int size) {
    return size == ONE.size || size == TWO.size;
  }

  static NiftiHeader read(ByteSource source) throws IOException {
    byte[] start = source.start(TWO.size);
    if (!matches(start)) {
      throw new IOException("it does not start as a NIfTI file does");
    }
    ByteBuffer bytes = ByteBuffer.wrap(start);
    bytes.order(isSize(bytes.getInt(0)) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    boolean wide = bytes.getInt(0) == TWO.size;
    Layout at = wide ? TWO : ONE;
    if (start.length < at.size) {
      throw new EOFException();
    } else if (start[at.magic] != 'n' || start[at.magic + 1] != '+') {
      throw new IOException(
          "it is damaged, or the header of a .hdr and .img pair; save the pair as one .nii file");
    }
    List<Integer> axes = axes(bytes, wide);
    return new NiftiHeader(
        array(bytes, wide, axes),
        axes.subList(1, 4),
        new Geometry(
            reals(bytes, wide, at.pixdim, AXES),
            wide ? bytes.getInt(at.xyztUnits) : bytes.get(at.xyztUnits),
            wide ? bytes.getInt(at.qformCode) : bytes.getShort(at.qformCode),
            wide
                ? bytes.getInt(at.qformCode + Integer.BYTES)
                : bytes.getShort(at.qformCode + Short.BYTES),
            reals(bytes, wide, at.quatern, TRANSFORMS)));
  }

  /** The lengths along t, z, y and x. */
  private static List<Integer> axes(ByteBuffer bytes, boolean wide) throws IOException {
    long[] dim = new long[AXES];
    Arrays.setAll(
        dim,
        i ->
            wide
                ? bytes.getLong(TWO.dim + i * Long.BYTES)
                : bytes.getShort(ONE.dim + i * Short.BYTES));
    boolean valid = dim[0] >= 1 && dim[0] < AXES;
    for (int axis = 1; valid && axis < AXES; axis++) {
      dim[axis] = axis <= dim[0] ? dim[axis] : 1;
      valid = dim[axis] >= 1 && dim[axis] <= Integer.MAX_VALUE;
    }
    if (!valid) {
      throw new IOException("its header is damaged: dim is " + Arrays.toString(dim));
    } else if (dim[5] > 1 || dim[6] > 1 || dim[7] > 1) {
      throw new IOException(
          "it has more axes than x, y, z and time, as a vector field has; save each component on"
              + " its own");
    }
    return List.of((int) dim[4], (int) dim[3], (int) dim[2], (int) dim[1]);
  }

  private static ArrayHeader array(ByteBuffer bytes, boolean wide, List<Integer> axes)
      throws IOException {
    Layout at = wide ? TWO : ONE;
    int datatype = bytes.getShort(at.datatype);
    boolean colour = datatype == RGB || datatype == RGBA;
    String code = colour ? NumberType.UINT8.code() : TYPES.get(datatype);
    if (code == null) {
      throw new IOException(
          "its NIfTI datatype, " + datatype + ", is not supported; save it as floats");
    }
    List<Integer> dimensions = new ArrayList<>(axes);
    if (colour) {
      dimensions.add(datatype == RGB ? 3 : 4);
    }
    double offset = wide ? (double) bytes.getLong(at.voxOffset) : bytes.getFloat(at.voxOffset);
    List<Double> scale = reals(bytes, wide, at.sclSlope, 2);
    // A slope of 0 or NaN is how writers say that there is no scaling.
    boolean scaled = !colour && scale.get(0) != 0 && Double.isFinite(scale.get(0));
    return new ArrayHeader(
        code,
        bytes.order(),
        false,
        dimensions,
        (int) Math.max(at.size + EXTENDER, offset),
        scaled ? new Packing(scale.get(0), scale.get(1), Set.of()) : Packing.NONE,
        true);
  }

  private static List<Double> reals(ByteBuffer bytes, boolean wide, int offset, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                wide
                    ? bytes.getDouble(offset + i * Double.BYTES)
                    : (double) bytes.getFloat(offset + i * Float.BYTES))
        .toList();
  }

  /** A volume, or an image if there is one slice. */
  public Shape shape() {
    int channels = array.sampleShape().size() / (voxels.get(0) * voxels.get(1) * voxels.get(2));
    return ImageShapes.of(voxels.get(0), voxels.get(1), voxels.get(2), channels);
  }

  /** A little-endian NIfTI-1 header for the lengths along t, z, y and x. */
  static byte[] toBytes(NumberType type, int channels, List<Integer> axes, Geometry geometry) {
    String code = (channels == 2 ? NumberType.PAIR_OF : "") + type.code();
    int datatype =
        channels > 2
            ? (channels == 3 ? RGB : RGBA)
            : TYPES.keySet().stream()
                .filter(key -> code.equals(TYPES.get(key)))
                .findAny()
                .orElseThrow();
    ByteBuffer bytes = ByteBuffer.allocate(ONE.size + EXTENDER).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putInt(ONE.size).position(ONE.dim).putShort((short) (axes.get(0) > 1 ? 4 : 3));
    for (int axis = 1; axis < AXES; axis++) {
      int length = axis <= 4 ? axes.get(4 - axis) : 1;
      bytes.putShort(
          (short) Require.within("the length of a NIfTI axis", length, 1, Short.MAX_VALUE));
    }
    bytes
        .position(ONE.datatype)
        .putShort((short) datatype)
        .putShort((short) (Byte.SIZE * type.bytes() * channels));
    bytes.position(ONE.pixdim);
    geometry.pixdim.forEach(value -> bytes.putFloat(value.floatValue()));
    bytes
        .putFloat(ONE.voxOffset, bytes.capacity())
        .putFloat(ONE.sclSlope, 1)
        .put(ONE.xyztUnits, (byte) geometry.units);
    bytes
        .position(ONE.qformCode)
        .putShort((short) geometry.qformCode)
        .putShort((short) geometry.sformCode);
    geometry.transforms.forEach(value -> bytes.putFloat(value.floatValue()));
    return bytes.put(ONE.magic, "n+1".getBytes(StandardCharsets.US_ASCII)).array();
  }
}
