package io.github.bayesrisk.spark;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Applies a fitted map to a column of a dataset. */
public final class SparkMaps {
  /** Rows are multiplied this many at a time, or fewer if they would exceed this many values. */
  private static final int BLOCK_ROWS = 256;

  private SparkMaps() {}

  /**
   * The dataset with one more column, of estimates: ML vectors if the input is one, and otherwise
   * arrays of doubles. The input is as for {@link SparkMoments}. The map is broadcast, and nothing
   * is computed until the result is used.
   *
   * @param map a fitted map
   * @param dataset a sample in each row
   * @param inputColumn the observations
   * @param outputColumn the name of the new column
   * @return a lazy dataset
   */
  public static Dataset<Row> apply(
      LowRankMap map, Dataset<?> dataset, String inputColumn, String outputColumn) {
    StructType schema = dataset.schema();
    if (Arrays.stream(schema.fieldNames()).anyMatch(outputColumn::equalsIgnoreCase)) {
      throw Require.invalid(
          "the output column is '%s', but the dataset already has one of that name", outputColumn);
    }
    SampleColumn input = SampleColumn.find(schema, inputColumn, map.inputShape());
    boolean vectors = input.holdsVectors();
    int rows =
        Math.max(
            1,
            Math.min(
                BLOCK_ROWS,
                Memory.rowsPerBatch(map.inputShape().size() + map.outputShape().size())));
    JavaRDD<InternalRow> source = DeferredRows.of(dataset);
    Broadcast<Parcel<LowRankMap>> shared =
        JavaSparkContext.fromSparkContext(source.context()).broadcast(new Parcel<>(map));
    JavaRDD<InternalRow> result =
        source.mapPartitions(
            partition -> {
              SampleColumn column = input.forTask();
              // Spark reuses a row's memory for the next, so those that wait are copied.
              return Stream.generate(
                      () -> DatasetPartitions.take(partition, rows, InternalRow::copy))
                  .takeWhile(block -> !block.isEmpty())
                  .flatMap(
                      block ->
                          withEstimates(
                              block,
                              DatasetPartitions.inTask(
                                  () -> shared.value().open().apply(column.read(block))),
                              vectors))
                  .iterator();
            });
    return ((SparkSession) dataset.sparkSession())
        .internalCreateDataFrame(
            result.rdd(),
            schema.add(
                outputColumn,
                vectors
                    ? SQLDataTypes.VectorType()
                    : DataTypes.createArrayType(DataTypes.DoubleType, false),
                false),
            false);
  }

  @SuppressWarnings("unchecked") // The type of ML vectors is published without its parameter.
  private static Stream<InternalRow> withEstimates(
      List<InternalRow> block, Samples estimates, boolean vectors) {
    Function<double[], Object> toCell =
        vectors
            ? values ->
                ((UserDefinedType<Object>) SQLDataTypes.VectorType())
                    .serialize(new DenseVector(values))
            : UnsafeArrayData::fromPrimitiveArray;
    return IntStream.range(0, block.size())
        .mapToObj(
            i ->
                new JoinedRow(
                    block.get(i),
                    new GenericInternalRow(new Object[] {toCell.apply(estimates.get(i))})));
  }
}
