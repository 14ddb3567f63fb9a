package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.NumberType;
import io.jhdf.HdfFile;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.links.ExternalLink;
import io.jhdf.links.SoftLink;
import io.jhdf.nio.FileChannelFromSeekableByteChannel;
import io.jhdf.object.datatype.CompoundDataType;
import io.jhdf.object.datatype.CompoundDataType.CompoundDataMember;
import io.jhdf.object.datatype.DataType;
import io.jhdf.object.datatype.EnumDataType;
import io.jhdf.object.datatype.FixedPoint;
import io.jhdf.object.datatype.FloatingPoint;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The numeric datasets of an HDF5 file. MATLAB's version 7.3 is one, with its axes reversed. */
public final class Hdf5Archive implements NamedArrays {
  private static final String SLF4J_VERBOSITY = "slf4j.internal.verbosity";

  /** What h5py, MATLAB and others call the members of a complex number. */
  private static final Set<String> COMPLEX = Set.of("r i", "re im", "real imag");

  private static final Pattern MATLAB_NUMBERS = Pattern.compile("double|single|logical|u?int\\d+");

  static {
    // jHDF logs through SLF4J, which prints a notice at its start if the host has no logger.
    // Bringing a silent logger of our own would compete with the host's.
    boolean ours = System.getProperties().putIfAbsent(SLF4J_VERBOSITY, "ERROR") == null;
    try {
      LoggerFactory.getILoggerFactory();
    } finally {
      if (ours) {
        System.clearProperty(SLF4J_VERBOSITY);
      }
    }
  }

  private record Numbers(String code, ByteOrder order) {}

  private final Path path;
  private final boolean matlab;

  public Hdf5Archive(Path path, boolean matlab) {
    this.path = path;
    this.matlab = matlab;
  }

  /** Runs a step of jHDF's, which throws all sorts on a damaged file. */
  static <T> T checked(Failures.Reading<T> step) throws IOException {
    return Failures.inLibrary("HDF5", step);
  }

  /** jHDF maps an ordinary channel into memory, which would keep the file locked after closing. */
  private FileChannel openChannel() throws IOException {
    return new FileChannelFromSeekableByteChannel(Files.newByteChannel(path));
  }

  @Override
  public List<String> names() throws IOException {
    try (FileChannel channel = openChannel()) {
      return checked(() -> collect(new HdfFile(channel), "", new HashSet<>(), new ArrayList<>()));
    }
  }

  private List<String> collect(Group group, String prefix, Set<Long> seen, List<String> names) {
    for (Node node :
        seen.add(group.getAddress()) ? group.getChildren().values() : List.<Node>of()) {
      String name = prefix + node.getName();
      // MATLAB keeps the contents of cells and objects in groups such as #refs#.
      if (node instanceof Group inner && !(matlab && name.startsWith("#"))) {
        collect(inner, name + (matlab ? "." : "/"), seen, names);
      } else if (node instanceof Dataset dataset && numbersOf(dataset) != null) {
        names.add(name);
      }
    }
    return names;
  }

  @Override
  public Samples read(String name) throws IOException {
    ArrayHeader header;
    long length;
    boolean contiguous;
    try (FileChannel channel = openChannel()) {
      Dataset dataset = find(channel, name);
      header = checked(() -> header(dataset));
      length = checked(dataset::getSizeInBytes);
      contiguous = dataset instanceof ContiguousDataset;
    }
    var source =
        new ByteSource() {
          @Override
          public InputStream open() throws IOException {
            FileChannel channel = openChannel();
            try {
              Dataset dataset = find(channel, name);
              return checked(() -> new Hdf5Values(channel, dataset));
            } catch (IOException | RuntimeException e) {
              channel.close();
              throw e;
            }
          }

          @Override
          public boolean isSeekable() {
            return contiguous;
          }

          @Override
          public long maxLength() {
            return length;
          }
        };
    return new ArrayFile(path, source, header).read();
  }

  private Dataset find(FileChannel channel, String name) throws IOException {
    Node node = checked(() -> lookUp(new HdfFile(channel), matlab ? name.replace('.', '/') : name));
    if (node instanceof ExternalLink link) {
      throw new IOException(
          "'" + name + "' is a link to " + link.getTargetPath() + "; read that file");
    } else if (node instanceof Dataset dataset && checked(() -> numbersOf(dataset) != null)) {
      return dataset;
    }
    throw noArrayNamed(name);
  }

  /** The node of this name, or else the file. */
  private static Node lookUp(HdfFile file, String name) {
    Node node = file;
    for (String part : name.split("/", -1)) {
      if (!part.isEmpty() && !(node instanceof ExternalLink)) {
        Node child = node instanceof Group group ? group.getChild(part) : null;
        if (child == null) {
          return file;
        }
        node = child instanceof SoftLink link ? link.getTarget() : child;
      }
    }
    return node;
  }

  private ArrayHeader header(Dataset dataset) {
    Numbers numbers = Objects.requireNonNull(numbersOf(dataset));
    List<Integer> dimensions =
        new ArrayList<>(Arrays.stream(dataset.getDimensions()).boxed().toList());
    if (matlab) {
      Collections.reverse(dimensions);
    }
    return new ArrayHeader(numbers.code, numbers.order, matlab, dimensions, 0);
  }

  private @Nullable Numbers numbersOf(Dataset dataset) {
    Attribute kind = matlab ? dataset.getAttribute("MATLAB_class") : null;
    String matlabClass = kind == null ? "double" : String.valueOf(kind.getData());
    // MATLAB stores text, objects and the size of an empty array as numbers too.
    if (dataset.isScalar()
        || !MATLAB_NUMBERS.matcher(matlabClass).matches()
        || (matlab && dataset.getAttribute("MATLAB_empty") != null)) {
      return null;
    }
    return matlabClass.equals("logical")
        ? new Numbers(NumberType.BOOL.code(), ByteOrder.LITTLE_ENDIAN)
        : numbersOf(dataset.getDataType());
  }

  private static @Nullable Numbers numbersOf(DataType type) {
    int bytes = type.getSize();
    if (type instanceof FixedPoint whole && whole.getBitPrecision() == Byte.SIZE * bytes) {
      return new Numbers((whole.isSigned() ? "i" : "u") + bytes, whole.getByteOrder());
    } else if (type instanceof FloatingPoint real
        && Map.of(2, 5, 4, 8, 8, 11).getOrDefault(bytes, -1) == real.getExponentSize()) {
      // By the bits of the exponent in IEEE's half, single and double precision.
      return new Numbers("f" + bytes, real.getByteOrder());
    } else if (type instanceof EnumDataType flag
        && bytes == 1
        && flag.getEnumMapping().equals(Map.of(0, "FALSE", 1, "TRUE"))) {
      return new Numbers(NumberType.BOOL.code(), ByteOrder.LITTLE_ENDIAN);
    } else if (type instanceof CompoundDataType pair && pair.getMembers().size() == 2) {
      CompoundDataMember real = pair.getMembers().get(0);
      CompoundDataMember imaginary = pair.getMembers().get(1);
      Numbers part = numbersOf(real.getDataType());
      int half = real.getDataType().getSize();
      if (part != null
          && part.equals(numbersOf(imaginary.getDataType()))
          && COMPLEX.contains((real.getName() + " " + imaginary.getName()).toLowerCase(Locale.ROOT))
          && imaginary.getOffset() == half
          && bytes == 2 * half) {
        return new Numbers(NumberType.PAIR_OF + part.code, part.order);
      }
    }
    return null;
  }
}
