package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.NumberType;
import io.jhdf.ObjectHeader;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.dataset.ContiguousDataset;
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
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.ejml.data.DMatrixSparseCSC;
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
      return checked(
          () -> {
            var tree = new Hdf5Tree(channel);
            List<String> names = new ArrayList<>();
            collect(tree, tree.root(), "", new HashSet<>(), names);
            return names;
          });
    }
  }

  private void collect(
      Hdf5Tree tree, ObjectHeader node, String name, Set<Long> seen, List<String> names) {
    Dataset dataset = tree.dataset(node, name);
    if (dataset != null ? numbersOf(dataset) != null : sparseRows(tree, node) != null) {
      names.add(name);
    } else if (seen.add(node.getAddress())) {
      tree.links(node)
          .forEach(
              (child, link) -> {
                String path = name.isEmpty() ? child : name + (matlab ? "." : "/") + child;
                // MATLAB keeps the contents of cells and objects in groups such as #refs#.
                if (link instanceof Hdf5Tree.Hard hard && !(matlab && path.startsWith("#"))) {
                  try {
                    collect(tree, tree.header(hard.address(), path), path, seen, names);
                  } catch (IOException e) {
                    // It is listed, so that no other array passes for the only one. Reading it says
                    // why not.
                    names.add(path);
                  }
                }
              });
    }
  }

  /** The rows of a sparse matrix, which MATLAB stores as a group; null for anything else. */
  private static @Nullable Number sparseRows(Hdf5Tree tree, @Nullable ObjectHeader node) {
    return node != null && tree.attribute(node, "MATLAB_sparse") instanceof Number rows
        ? rows
        : null;
  }

  @Override
  public DMatrixSparseCSC readSparse(String name) throws IOException {
    Number rows;
    boolean empty;
    try (FileChannel channel = openChannel()) {
      Hdf5Tree tree = checked(() -> new Hdf5Tree(channel));
      rows =
          checked(() -> Optional.ofNullable(sparseRows(tree, tree.find(pathOf(name)))))
              .orElse(null);
      empty = checked(() -> tree.find(pathOf(name + ".data")) == null);
    }
    if (rows == null) {
      throw notSparse(name);
    }
    double[] starts = SparseEntries.numbers(read(name + ".jc"));
    var entries = new SparseEntries(rows.doubleValue(), starts.length - 1);
    if (!empty) {
      entries.addCompressed(
          starts,
          SparseEntries.numbers(read(name + ".ir")),
          SparseEntries.numbers(read(name + ".data")),
          false);
    }
    return entries.toMatrix();
  }

  private String pathOf(String name) {
    return matlab ? name.replace('.', '/') : name;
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
    Optional<Dataset> found =
        checked(
            () -> {
              var tree = new Hdf5Tree(channel);
              ObjectHeader node = tree.find(pathOf(name));
              if (sparseRows(tree, node) != null) {
                throw SparseEntries.notSamples("'" + name + "'");
              }
              return Optional.ofNullable(node)
                  .map(header -> tree.dataset(header, name))
                  .filter(dataset -> numbersOf(dataset) != null);
            });
    if (found.isEmpty()) {
      throw noArrayNamed(name);
    }
    return found.get();
  }

  private ArrayHeader header(Dataset dataset) throws IOException {
    Numbers numbers = Objects.requireNonNull(numbersOf(dataset));
    List<Integer> dimensions =
        new ArrayList<>(Arrays.stream(dataset.getDimensions()).boxed().toList());
    if (matlab) {
      Collections.reverse(dimensions);
    }
    var plain = new ArrayHeader(numbers.code, numbers.order, matlab, dimensions, 0);
    return matlab ? plain : NetCdf.described(plain, dataset);
  }

  private @Nullable Numbers numbersOf(Dataset dataset) {
    Attribute kind = matlab ? dataset.getAttribute("MATLAB_class") : null;
    String matlabClass = kind == null ? "double" : String.valueOf(kind.getData());
    // MATLAB stores text, objects and the size of an empty array as numbers too.
    if (dataset.isScalar()
        || NetCdf.isOnlyADimension(dataset)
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
