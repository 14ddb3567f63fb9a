package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.io.Unmasked;
import io.github.bayesrisk.internal.io.arrays.ArrayFile;
import io.github.bayesrisk.internal.io.arrays.ArrayHeader;
import io.github.bayesrisk.internal.io.arrays.NpyFormat;
import io.github.bayesrisk.internal.io.arrays.NpyWriter;
import io.github.bayesrisk.internal.io.arrays.NpzArchive;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * The container of every saved model: an {@code .npz} archive that states its version and its kind.
 */
public final class ModelArchive {
  private static final int VERSION = 3;
  private static final String VERSION_KEY = "format_version";
  private static final String KIND_KEY = "kind";
  private static final String LAYOUT = "_layout";
  private static final int MAX_TEXT_BYTES = 1 << 22;
  private static final int MAX_NAMES_BYTES = 1 << 28;

  /** NumPy's unicode strings. */
  private static final Charset UTF_32 = Charset.forName("UTF-32LE");

  private final Path path;
  private final NpzArchive archive;
  private final long version;

  /** What the names of this model's arrays start with, if it is part of another. */
  private final String prefix;

  private ModelArchive(ModelArchive whole, String prefix) {
    path = whole.path;
    archive = whole.archive;
    version = whole.version;
    this.prefix = whole.prefix + prefix;
  }

  public ModelArchive(Path path) throws IOException {
    prefix = "";
    this.path = path;
    archive = new NpzArchive(path);
    if (!archive.names().contains(VERSION_KEY)) {
      throw new IOException(
          "it is not a bayesrisk model, or is damaged: it has no "
              + VERSION_KEY
              + " among its arrays, "
              + Names.list(archive.names()));
    }
    version = integer(VERSION_KEY);
    if (version < 1 || version > VERSION) {
      throw new IOException(
          "its format version is "
              + version
              + ", but this release reads versions 1 to "
              + VERSION
              + (version > VERSION ? ": upgrade bayesrisk" : ""));
    }
  }

  /** The model that {@link Builder#part} stored within this one, if there is one. */
  public Optional<ModelArchive> part(String name) {
    return Optional.of(new ModelArchive(this, name + "_")).filter(part -> part.has(KIND_KEY));
  }

  long version() {
    return version;
  }

  public String kind() throws IOException {
    return text(KIND_KEY);
  }

  boolean has(String name) {
    return archive.names().contains(prefix + name);
  }

  public String text(String name) throws IOException {
    try (var in = new DataInputStream(archive.source(prefix + name).open())) {
      ArrayHeader header = NpyFormat.parse(in);
      byte[] bytes = in.readNBytes(MAX_TEXT_BYTES);
      if (!header.code().equals("U" + bytes.length / Integer.BYTES)
          || !header.dimensions().isEmpty()
          || in.read() >= 0) {
        throw new IOException("its array '" + name + "' is not one string");
      }
      return new String(bytes, UTF_32).replace("\0", "");
    }
  }

  /** An array of strings, which a file of version 1 does not have. */
  List<String> names(String name) throws IOException {
    if (version == 1) {
      return List.of();
    }
    try (var in = new DataInputStream(archive.source(prefix + name).open())) {
      ArrayHeader header = NpyFormat.parse(in);
      byte[] bytes = in.readNBytes(MAX_NAMES_BYTES);
      int count = header.dimensions().size() == 1 ? header.dimensions().get(0) : -1;
      int width = count > 0 ? bytes.length / count : Integer.BYTES;
      if (width == 0
          || (long) count * width != bytes.length
          || !header.code().equals("U" + width / Integer.BYTES)
          || in.read() >= 0) {
        throw new IOException("its array '" + name + "' is not a list of names");
      }
      return IntStream.range(0, count)
          .mapToObj(i -> new String(bytes, i * width, width, UTF_32).replace("\0", ""))
          .toList();
    }
  }

  double number(String name) throws IOException {
    double[] values = matrix(name).data;
    if (values.length != 1) {
      throw new IOException("its array '" + name + "' is not one number");
    }
    return values[0];
  }

  long integer(String name) throws IOException {
    double value = number(name);
    if (value != Math.rint(value)) {
      throw new IOException("its array '" + name + "' is not a whole number");
    }
    return (long) value;
  }

  int[] integers(String name) throws IOException {
    return Arrays.stream(matrix(name).data).mapToInt(value -> (int) value).toArray();
  }

  Shape shape(String name) throws IOException {
    Shape shape = Shape.of(integers(name));
    return version == 1 ? shape : shape.withLayout(Shape.Layout.valueOf(text(name + LAYOUT)));
  }

  /** An array of up to two axes; a vector is one row. */
  DMatrixRMaj matrix(String name) throws IOException {
    ByteSource source = archive.source(prefix + name);
    ArrayHeader header = ArrayFile.header(source, NpyFormat::parse);
    List<Integer> axes = new ArrayList<>(header.dimensions());
    while (axes.size() < 2) {
      axes.add(0, 1);
    }
    if (axes.size() > 2) {
      throw new IOException(
          "its array '" + name + "' has " + axes.size() + " axes, but must have at most 2");
    } else if (axes.contains(0)) {
      try (var in = new DataInputStream(source.open())) {
        NpyFormat.parse(in);
        if (in.read() >= 0) {
          throw new IOException(
              "it is damaged: its array '" + name + "' has no size, but has values");
        }
      }
      // A map of rank 0. No data bounds the other axis, for which a bias will be made.
      Matrices.requireRoom(1, Collections.max(axes));
      return new DMatrixRMaj(axes.get(0), axes.get(1));
    }
    return Unmasked.require(
            new ArrayFile(
                    path,
                    source,
                    new ArrayHeader(
                        header.code(),
                        header.order(),
                        header.fortranOrder(),
                        axes,
                        header.length()))
                .load(),
            path)
        .unscaled()
        .toMatrix();
  }

  /** Collects a model's arrays, and writes them. */
  public static final class Builder {
    private final Map<String, AtomicFile.Content> arrays = new LinkedHashMap<>();

    public Builder(String kind) {
      integer(VERSION_KEY, VERSION).text(KIND_KEY, kind);
    }

    public Builder text(String name, String text) {
      byte[] bytes = (text.isEmpty() ? "\0" : text).getBytes(UTF_32);
      if (bytes.length > MAX_TEXT_BYTES) {
        throw Require.invalid(
            "the %s has %d characters, but the limit is %d",
            name, text.length(), MAX_TEXT_BYTES / Integer.BYTES);
      }
      arrays.put(
          name,
          out -> {
            NpyFormat.writeHeader("U" + bytes.length / Integer.BYTES, new int[0], out);
            out.write(bytes);
          });
      return this;
    }

    Builder names(String name, List<String> names) {
      int width = Math.max(1, names.stream().mapToInt(String::length).max().orElse(0));
      if ((long) Integer.BYTES * width * names.size() > MAX_NAMES_BYTES) {
        throw Require.invalid(
            "there are %d names of up to %d characters, but the limit is %d in all",
            names.size(), width, MAX_NAMES_BYTES / Integer.BYTES);
      }
      arrays.put(
          name,
          out -> {
            NpyFormat.writeHeader("U" + width, new int[] {names.size()}, out);
            for (String each : names) {
              out.write(Arrays.copyOf(each.getBytes(UTF_32), Integer.BYTES * width));
            }
          });
      return this;
    }

    public Builder integer(String name, long value) {
      return numbers(name, NumberType.INT64, new double[] {(double) value});
    }

    Builder number(String name, double value) {
      return numbers(name, NumberType.FLOAT64, new double[] {value});
    }

    Builder integers(String name, int[] values) {
      return numbers(
          name, NumberType.INT64, Arrays.stream(values).asDoubleStream().toArray(), values.length);
    }

    Builder shape(String name, Shape shape) {
      return integers(name, shape.dimensions()).text(name + LAYOUT, shape.layout().name());
    }

    Builder vector(String name, double[] values) {
      return numbers(name, NumberType.FLOAT64, values, values.length);
    }

    Builder matrix(String name, DMatrixRMaj matrix) {
      return numbers(name, NumberType.FLOAT64, matrix.data, matrix.numRows, matrix.numCols);
    }

    /** In single precision. */
    Builder floats(String name, DMatrixRMaj matrix) {
      return numbers(name, NumberType.FLOAT32, matrix.data, matrix.numRows, matrix.numCols);
    }

    /** Stores a whole model within this one. */
    public Builder part(String name, Builder part) {
      part.arrays.forEach((key, content) -> arrays.put(name + "_" + key, content));
      return this;
    }

    private Builder numbers(String name, NumberType type, double[] values, int... dimensions) {
      arrays.put(
          name,
          out -> {
            NpyFormat.writeHeader(type.code(), dimensions, out);
            NpyWriter.writeValues(values, type, out);
          });
      return this;
    }

    public void write(Path path) {
      NpzArchive.write(path, arrays, false);
    }
  }
}
