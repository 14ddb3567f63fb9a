package io.github.bayesrisk.spark;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** Reads one column of Spark's internal rows as samples, with no value boxed on the way. */
final class SampleColumn implements Serializable {
  private static final long serialVersionUID = 1;

  private static final List<DataType> ELEMENTS =
      List.of(DataTypes.DoubleType, DataTypes.FloatType, DataTypes.IntegerType, DataTypes.LongType);

  private final String name;
  private final int position;
  private final DataType type;

  /** The shape that was asked for, or else that of the first row read. */
  private @Nullable Shape shape;

  private SampleColumn(String name, int position, DataType type, @Nullable Shape shape) {
    this.name = name;
    this.position = position;
    this.type = type;
    this.shape = shape;
  }

  static SampleColumn find(StructType schema, String name, @Nullable Shape shape) {
    int position = Names.find(List.of(name), List.of(schema.fieldNames()))[0];
    var column =
        new SampleColumn(
            schema.fields()[position].name(),
            position,
            schema.fields()[position].dataType(),
            shape);
    if (!(column.type instanceof BinaryType
        || column.holdsVectors()
        || (column.type instanceof ArrayType array && ELEMENTS.contains(array.elementType())))) {
      throw Require.invalid(
          "column '%s' is %s, but must be an array of double, float, int or bigint, an"
              + " ml.linalg.Vector, or binary pixels",
          name, column.type.catalogString());
    }
    return column;
  }

  String name() {
    return name;
  }

  boolean holdsVectors() {
    return type.equals(SQLDataTypes.VectorType());
  }

  /** A reader of its own for one partition. */
  SampleColumn forTask() {
    return new SampleColumn(name, position, type, shape);
  }

  Samples read(List<InternalRow> rows) {
    return toSamples(rows.stream().map(this::cell).toList());
  }

  /** A copy of the row's sample: a byte[] or a double[]. */
  Object cell(InternalRow row) {
    if (row.isNullAt(position)) {
      throw Require.invalid(
          "column '%s' has a null, but each row must have a sample: drop or fill those rows", name);
    }
    Object cell;
    if (type instanceof ArrayType array) {
      cell = values(row.getArray(position), array);
    } else if (type instanceof UserDefinedType<?> vector) {
      cell = ((Vector) vector.deserialize(row.get(position, vector.sqlType()))).toArray();
    } else {
      cell = row.getBinary(position);
    }
    int length = cell instanceof byte[] pixels ? pixels.length : ((double[]) cell).length;
    if (length == 0) {
      throw Require.invalid("column '%s' has an empty row, but each row must have a sample", name);
    }
    shape = shape == null ? Shape.of(length) : shape;
    requireLength(length, shape);
    return cell;
  }

  void requireLength(int length, Shape expected) {
    if (length != expected.size()) {
      throw Require.invalid(
          "column '%s' has a row of %d values, but each must have %d",
          name, length, expected.size());
    }
  }

  private double[] values(ArrayData array, ArrayType of) {
    for (int j = 0, end = of.containsNull() ? array.numElements() : 0; j < end; j++) {
      if (array.isNullAt(j)) {
        throw Require.invalid(
            "column '%s' has a null at position %d of a row, but must have a number", name, j);
      }
    }
    if (of.elementType().equals(DataTypes.DoubleType)) {
      return array.toDoubleArray();
    } else if (of.elementType().equals(DataTypes.FloatType)) {
      float[] floats = array.toFloatArray();
      return Vectors.of(floats.length, j -> floats[j]);
    }
    return of.elementType().equals(DataTypes.LongType)
        ? Arrays.stream(array.toLongArray()).asDoubleStream().toArray()
        : Arrays.stream(array.toIntArray()).asDoubleStream().toArray();
  }

  /** The samples of some results of {@link #cell}. */
  Samples toSamples(List<Object> cells) {
    Shape known = Objects.requireNonNull(shape);
    int size = known.size();
    Object values =
        type instanceof BinaryType
            ? new byte[cells.size() * size]
            : new double[cells.size() * size];
    for (int i = 0; i < cells.size(); i++) {
      System.arraycopy(cells.get(i), 0, values, i * size, size);
    }
    try {
      return values instanceof byte[] pixels
          ? Samples.wrapPixels(pixels, known)
          : Samples.wrap(DMatrixRMaj.wrap(cells.size(), size, (double[]) values), known);
    } catch (NonFiniteValue e) {
      double[] numbers = (double[]) values;
      int at = Require.firstNonFinite(numbers, 0, numbers.length);
      throw Require.invalid(
          "column '%s' has %s at position %d of a row, but must be finite",
          name, numbers[at], at % size);
    }
  }

  /** The shape of the rows read so far. */
  Shape shape() {
    return Objects.requireNonNull(shape);
  }
}
