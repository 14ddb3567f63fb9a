package io.github.bayesrisk.spark;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static io.github.bayesrisk.TestMatrices.minus;
import static io.github.bayesrisk.TestMatrices.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On two executor JVMs, which the build sets up to use the loopback address only. */
@Tag("spark")
class SparkTest {
  private static final Shape SHAPE = Shape.of(8, 6);
  private static final int COUNT = 900;
  private static final byte[] BYTES = new byte[COUNT * SHAPE.size()];

  static {
    new Random(1).nextBytes(BYTES);
  }

  private static final Samples PIXELS = Samples.wrapPixels(BYTES, SHAPE);
  private static final Samples FAR =
      Samples.of(SimpleMatrix.wrap(gaussian(COUNT, 48, 1)).plus(1e9));
  private static final Samples NEAR = Samples.of(lowRank(COUNT, 48, 5, 2));
  private static final Samples TARGETS =
      Samples.of(minus(times(PIXELS.toMatrix(), lowRank(48, 9, 3, 3)), gaussian(COUNT, 9, 4)));

  @TempDir static Path folder;
  private static SparkSession spark;
  private static Dataset<Row> table;

  @BeforeAll
  static void start() throws IOException {
    Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "jars"));
    spark =
        SparkSession.builder()
            .master("local-cluster[2,1,1024]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.driver.maxResultSize", "4m")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "OFF")
            .config("spark.scheduler.minRegisteredResourcesRatio", 1)
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
            .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
            .getOrCreate();
    StructType schema =
        StructType.fromDDL(
                "id int, pixels binary, far array<double>, whole array<int>, `odd.name`"
                    + " array<double>")
            .add("near", SQLDataTypes.VectorType());
    List<Row> rows =
        IntStream.range(0, COUNT)
            .mapToObj(
                i ->
                    RowFactory.create(
                        i,
                        Arrays.copyOfRange(BYTES, 48 * i, 48 * i + 48),
                        FAR.get(i),
                        Arrays.stream(PIXELS.unscaled().get(i))
                            .mapToInt(value -> (int) value)
                            .toArray(),
                        TARGETS.get(i),
                        i % 2 == 0
                            ? new DenseVector(NEAR.get(i))
                            : new DenseVector(NEAR.get(i)).toSparse()))
            .toList();
    // In memory, because Hadoop cannot write a file on Windows without winutils.
    table = spark.createDataFrame(rows, schema).repartition(2).cache();
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  private static void assertSame(Moments actual, Moments expected) {
    assertThat(actual.count()).isEqualTo(expected.count());
    assertClose(new DMatrixRMaj(actual.mean()), new DMatrixRMaj(expected.mean()), 1e-10);
    assertClose(actual.covariance(), expected.covariance(), 1e-10);
  }

  @Test
  void everyKindOfColumnEqualsTheLocalResult() {
    assertThat(spark.sparkContext().statusTracker().getExecutorInfos())
        .hasSize(3)
        .allMatch(each -> each.host().matches("127.0.0.1|localhost"));
    assertSame(SparkMoments.of(table, "far"), Moments.of(FAR));
    assertSame(SparkMoments.of(table, "near"), Moments.of(NEAR));
    assertSame(SparkMoments.of(table, "whole"), Moments.of(PIXELS.unscaled()));
    assertSame(
        SparkMoments.of(table.selectExpr("cast(whole as array<float>) as x"), "X"),
        Moments.of(PIXELS.unscaled()));
    Moments images = SparkMoments.of(table, "pixels", SHAPE);
    assertSame(images, Moments.of(PIXELS));
    assertThat(images.shape()).isEqualTo(SHAPE);
  }

  @Test
  void emptyAndTinyPartitionsMergeInATree() {
    assertSame(
        SparkMoments.of(table.where("id < 30").repartition(40, table.col("id")), "far"),
        Moments.of(FAR.slice(0, 30)));
  }

  /** Each summary has 1.3 MB, and the session lets a job send 4 MB to the driver. */
  @Test
  void theDriverReceivesOneSummaryHoweverManyPartitionsThereAre() {
    Dataset<Row> wide =
        spark.range(0, 4000, 1, 8).selectExpr("array_repeat(double(id % 2), 400) as x");
    assertThat(SparkMoments.of(wide, "x").covariance().get(399, 0)).isCloseTo(0.25, within(1e-12));
  }

  @Test
  void aMapRunsNothingUntilItsResultIsUsed() {
    LongAccumulator seen = spark.sparkContext().longAccumulator();
    Dataset<Row> shuffled =
        table
            .filter(
                (FilterFunction<Row>)
                    row -> {
                      seen.add(1);
                      return true;
                    })
            .repartition(3);
    LowRankMap map = BayesRisk.autoencoding(Moments.of(PIXELS)).optimalMap(3);
    Dataset<Row> result = SparkMaps.apply(map, shuffled, "pixels", "estimate");
    assertThat(result.columns()).endsWith("estimate");
    assertThat(seen.value()).isZero();
    assertThat(result.repartition(2, result.col("id")).count()).isEqualTo(COUNT);
    assertThat(SparkMoments.of(result, "estimate").count()).isEqualTo(COUNT);
    assertThat(seen.value()).isEqualTo(COUNT);
  }

  @Test
  void aTaskThatFailsOnceCountsNothingTwice() {
    String marker = folder.resolve("failed").toString();
    Dataset<Row> flaky =
        table.filter(
            (FilterFunction<Row>)
                row -> {
                  if (row.getInt(0) == 400 && TaskContext.get().attemptNumber() == 0) {
                    Files.createFile(Path.of(marker));
                    throw new IOException("the first attempt fails part-way");
                  }
                  return true;
                });
    assertSame(SparkMoments.of(flaky, "far"), Moments.of(FAR));
    assertThat(Path.of(marker)).exists();
  }

  @Test
  void pairsAndSketchesEqualTheLocalResults() {
    BayesRisk actual = SparkMoments.fromPairs(table, "pixels", "odd.name").withRidge(0.01).affine();
    BayesRisk expected = BayesRisk.fromPairs(PIXELS, TARGETS, 0.01).affine();
    assertClose(actual.optimalMap(3).toMatrix(), expected.optimalMap(3).toMatrix(), 1e-10);
    assertThat(actual.minimumRisk(3)).isCloseTo(expected.minimumRisk(3), withinPercentage(1e-8));
    Moments sketch = SparkMoments.sketch(table, "pixels", 10, 1);
    assertSame(sketch, Moments.sketch(PIXELS, 10, 1));
    assertThat(sketch.keptEnergy())
        .isCloseTo(Moments.sketch(PIXELS, 10, 1).keptEnergy(), within(1e-10));
  }

  @Test
  void aMapAddsAColumnAndKeepsTheOthers() {
    LowRankMap map = BayesRisk.fromPairs(PIXELS, TARGETS).affine().optimalMap(3);
    List<Row> rows =
        new ArrayList<>(
            SparkMaps.apply(map, SparkMaps.apply(map, table, "pixels", "array"), "near", "vector")
                .collectAsList());
    rows.sort(Comparator.comparingInt(row -> row.getInt(0)));
    double[][] arrays =
        rows.stream()
            .map(row -> row.<Double>getList(6).stream().mapToDouble(value -> value).toArray())
            .toArray(double[][]::new);
    assertClose(new DMatrixRMaj(arrays), map.apply(PIXELS).toMatrix(), 1e-10);
    assertClose(
        new DMatrixRMaj(
            rows.stream()
                .map(row -> row.<Vector>getAs("vector").toArray())
                .toArray(double[][]::new)),
        map.apply(NEAR).toMatrix(),
        1e-10);
    assertThat(rows.get(7).<Double>getList(2).get(5)).isEqualTo(FAR.get(7)[5]);
    assertThatThrownBy(() -> SparkMaps.apply(map, table, "pixels", "ID"))
        .hasMessageContaining("already has");
    assertThatThrownBy(() -> SparkMaps.apply(map, table, "odd.name", "out").collectAsList())
        .hasMessageContaining("column 'odd.name' has a row of 9 values, but each must have 48");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "if(id = 3, null, array(1d, 2d)) | has a null, but",
        "array(1d, if(id = 3, null, 2d)) | has a null at position 1",
        "array(1d, if(id = 3, double('NaN'), 2d)) | has NaN at position 1",
        "if(id = 3, array(1d), array(1d, 2d)) | has a row of 1 values",
        "if(id < 2, array(1d), array(1d, 2d)) | has a row of",
        "binary('') | has an empty row",
        "array('a') | is array<string>"
      })
  void badRowsAreNamed(String expression, String complaint) {
    Dataset<Row> bad = spark.range(0, 4, 1, 2).selectExpr(expression + " as x");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkMoments.of(bad, "x"))
        .withMessageStartingWith("column 'x' " + complaint);
  }

  @Test
  void missingColumnsAndRowsAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkMoments.of(table, "pixel"))
        .withMessageContaining("pixels");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkMoments.of(table.limit(0), "far"))
        .withMessageContaining("'far' has no rows");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SparkMoments.of(table, "far", Shape.of(7, 7)))
        .withMessageContaining("must have 49");
  }
}
