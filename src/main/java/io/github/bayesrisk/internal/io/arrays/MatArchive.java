package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.NumberType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixSparseCSC;
import org.jspecify.annotations.Nullable;
import us.hebi.matlab.mat.format.BufferAllocator;
import us.hebi.matlab.mat.format.Mat5;
import us.hebi.matlab.mat.format.Mat5Reader;
import us.hebi.matlab.mat.types.Array;
import us.hebi.matlab.mat.types.MatFile;
import us.hebi.matlab.mat.types.MatlabType;
import us.hebi.matlab.mat.types.Matrix;
import us.hebi.matlab.mat.types.Sparse;
import us.hebi.matlab.mat.types.Struct;

/** The numeric variables of a MAT file of versions 5 to 7, and such fields of its structures. */
public final class MatArchive implements NamedArrays {
  private static final Map<MatlabType, NumberType> TYPES =
      Map.ofEntries(
          Map.entry(MatlabType.Double, NumberType.FLOAT64),
          Map.entry(MatlabType.Sparse, NumberType.FLOAT64),
          Map.entry(MatlabType.Single, NumberType.FLOAT32),
          Map.entry(MatlabType.Int8, NumberType.INT8),
          Map.entry(MatlabType.UInt8, NumberType.UINT8),
          Map.entry(MatlabType.Int16, NumberType.INT16),
          Map.entry(MatlabType.UInt16, NumberType.UINT16),
          Map.entry(MatlabType.Int32, NumberType.INT32),
          Map.entry(MatlabType.UInt32, NumberType.UINT32),
          Map.entry(MatlabType.Int64, NumberType.INT64),
          Map.entry(MatlabType.UInt64, NumberType.UINT64));

  /** The library's own buffers lie outside the heap, where no refusal could be promised. */
  private static final BufferAllocator ON_HEAP =
      new BufferAllocator() {
        @Override
        public ByteBuffer allocate(int bytes) {
          return ByteBuffer.allocate(bytes);
        }

        @Override
        public void release(ByteBuffer buffer) {}
      };

  private final Path path;

  public MatArchive(Path path) {
    this.path = path;
  }

  @Override
  public List<String> names() throws IOException {
    List<String> names = new ArrayList<>();
    // Only structures need to be read to know what they hold.
    Map<String, Matrix> fields =
        load(
            header -> {
              if (TYPES.containsKey(header.getType())) {
                names.add(header.getName());
              }
              return header.getType() == MatlabType.Structure;
            });
    names.remove(""); // The private data of MATLAB's objects.
    names.addAll(fields.keySet());
    return List.copyOf(names);
  }

  @Override
  public DMatrixSparseCSC readSparse(String name) throws IOException {
    if (!(find(name) instanceof Sparse matrix)) {
      throw notSparse(name);
    } else if (matrix.isComplex()) {
      throw SparseEntries.complex();
    }
    var entries = new SparseEntries(matrix.getNumRows(), matrix.getNumCols());
    return Failures.inLibrary(
        "MAT",
        () -> {
          matrix.forEach((row, column, real, imaginary) -> entries.add(row, column, real));
          return entries.toMatrix();
        });
  }

  private @Nullable Matrix find(String name) throws IOException {
    return load(header -> (name + ".").startsWith(header.getName() + ".")).get(name);
  }

  @Override
  public Samples read(String name) throws IOException {
    Matrix matrix = find(name);
    if (matrix == null) {
      throw noArrayNamed(name);
    }
    NumberType type =
        matrix.isLogical()
            ? NumberType.BOOL
            : TYPES.getOrDefault(matrix.getType(), NumberType.FLOAT64);
    var header =
        new ArrayHeader(
            (matrix.isComplex() ? NumberType.PAIR_OF : "") + type.code(),
            ByteOrder.nativeOrder(),
            true,
            Arrays.stream(matrix.getDimensions()).boxed().toList(),
            0);
    return ColumnMajor.toSamples(
        header, (column, first, rows, tile, at) -> readRun(matrix, column, first, rows, tile, at));
  }

  private static void readRun(
      Matrix matrix, int column, int first, int rows, double[] tile, int at) {
    int start = column * matrix.getNumRows() + first;
    int parts = matrix.isComplex() ? 2 : 1;
    for (int part = 0; part < parts; part++) {
      boolean real = part == 0;
      if (matrix instanceof Sparse) {
        for (int i = 0; i < rows; i++) {
          tile[at + i * parts + part] =
              real
                  ? matrix.getDouble(first + i, column)
                  : matrix.getImaginaryDouble(first + i, column);
        }
      } else if (matrix.getType() == MatlabType.UInt64) {
        // The library takes these for signed.
        for (int i = 0; i < rows; i++) {
          tile[at + i * parts + part] =
              NumberType.unsigned(
                  real ? matrix.getLong(start + i) : matrix.getImaginaryLong(start + i));
        }
      } else {
        for (int i = 0; i < rows; i++) {
          tile[at + i * parts + part] =
              real ? matrix.getDouble(start + i) : matrix.getImaginaryDouble(start + i);
        }
      }
    }
  }

  private Map<String, Matrix> load(Mat5Reader.EntryFilter wanted) throws IOException {
    try (var source = new MatSource(Files.newInputStream(path))) {
      return Failures.inLibrary(
          "MAT",
          () -> {
            Map<String, Matrix> found = new LinkedHashMap<>();
            MatFile file =
                Mat5.newReader(source)
                    .setEntryFilter(wanted)
                    .setBufferAllocator(ON_HEAP)
                    .setMaxInflateBufferSize(MatSource.BUFFER_BYTES)
                    .disableSubsystemProcessing()
                    .readMat();
            file.getEntries().forEach(entry -> collect(entry.getName(), entry.getValue(), found));
            return found;
          });
    }
  }

  private static void collect(String name, Array array, Map<String, Matrix> found) {
    if (array instanceof Matrix matrix) {
      found.put(name, matrix);
    } else if (array instanceof Struct struct
        && array.getType() == MatlabType.Structure
        && struct.getNumElements() == 1) {
      struct
          .getFieldNames()
          .forEach(field -> collect(name + "." + field, struct.get(field), found));
    }
  }
}
