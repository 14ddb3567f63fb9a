package io.github.bayesrisk.spark;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.limits.TooLargeException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Columns of a dataset as {@link Partitions}. Several columns lie side by side in each sample. */
final class DatasetPartitions implements Partitions {
  /** A batch of this many values stays in the cache. */
  private static final int BATCH_VALUES = 1 << 15;

  /** No task merges many more summaries than this. */
  private static final int FAN_IN = 16;

  /** A summary, and the shape that each column had in its partitions. Kryo cannot read records. */
  private static final class Partial<T extends Serializable> implements Serializable {
    private static final long serialVersionUID = 1;

    final Parcel<T> summary;
    final Shape[] shapes;

    Partial(T summary, Shape[] shapes) {
      this.summary = new Parcel<>(summary);
      this.shapes = shapes;
    }
  }

  private final JavaRDD<InternalRow> rows;
  private final SampleColumn[] columns;

  DatasetPartitions(Dataset<?> dataset, @Nullable Shape shape, String... names) {
    Dataset<?> chosen =
        dataset.select(
            Arrays.stream(names)
                .map(name -> SampleColumn.find(dataset.schema(), name, shape).name())
                .distinct()
                .map(name -> functions.col("`" + name.replace("`", "``") + "`"))
                .toArray(Column[]::new));
    columns =
        Arrays.stream(names)
            .map(name -> SampleColumn.find(chosen.schema(), name, shape))
            .toArray(SampleColumn[]::new);
    rows = DeferredRows.of(chosen);
  }

  /** Runs work on as many threads as Spark gave this task cores. */
  @SuppressWarnings("deprecation") // Its replacement is not in Spark 4.0.
  static <T> T inTask(Supplier<T> work) {
    return Parallel.onThreads(TaskContext.get().cpus(), work);
  }

  /** Up to {@code count} more rows, each converted before the next is asked for. */
  static <T> List<T> take(Iterator<InternalRow> rows, int count, Function<InternalRow, T> convert) {
    List<T> taken = new ArrayList<>();
    while (taken.size() < count && rows.hasNext()) {
      taken.add(convert.apply(rows.next()));
    }
    return taken;
  }

  /** The length of the first column's first row. */
  int firstColumnSize() {
    SampleColumn first = columns[0];
    List<Integer> sizes =
        run(() -> rows.map(row -> first.forTask().read(List.of(row)).shape().size()).take(1));
    return sizes.stream().findFirst().orElseThrow(this::noRows);
  }

  /**
   * Spark takes one result from each partition however often its task ran, so nothing counts twice.
   * The last merge runs on an executor too, because Spark limits the sum of all results that a job
   * sends to the driver.
   */
  @Override
  public <T extends Serializable> T reduce(Summary<T> summary, Merge<T> merge) {
    SampleColumn[] wanted = columns;
    Broadcast<Parcel<Summary<T>>> shared =
        JavaSparkContext.fromSparkContext(rows.context()).broadcast(new Parcel<>(summary));
    int depth = Math.max(1, (int) Math.ceil(Math.log(rows.getNumPartitions()) / Math.log(FAN_IN)));
    try {
      List<Partial<T>> none = new ArrayList<>();
      List<Partial<T>> total =
          run(
              () ->
                  rows.mapPartitions(
                          partition ->
                              inTask(() -> summarise(partition, wanted, shared.value().open()))
                                  .iterator())
                      .treeAggregate(
                          none,
                          (sofar, next) -> join(sofar, List.of(next), wanted, merge),
                          (sofar, next) -> join(sofar, next, wanted, merge),
                          depth,
                          /* finalAggregateOnExecutor= */ true));
      return total.stream().findFirst().orElseThrow(this::noRows).summary.open();
    } finally {
      shared.destroy();
    }
  }

  private static <T extends Serializable> List<Partial<T>> summarise(
      Iterator<InternalRow> partition, SampleColumn[] wanted, Summary<T> summary) {
    if (!partition.hasNext()) {
      return List.of();
    }
    List<SampleColumn> own = Arrays.stream(wanted).map(SampleColumn::forTask).toList();
    Iterator<Samples> batches =
        new Iterator<>() {
          private int count = 1;

          @Override
          public boolean hasNext() {
            return partition.hasNext();
          }

          @Override
          public Samples next() {
            List<Object[]> cells =
                take(
                    partition,
                    count,
                    row -> own.stream().map(column -> column.cell(row)).toArray());
            Samples batch =
                IntStream.range(0, own.size())
                    .mapToObj(c -> own.get(c).toSamples(cells.stream().map(row -> row[c]).toList()))
                    .reduce(Samples::beside)
                    .orElseThrow()
                    .load();
            count = Math.max(1, BATCH_VALUES / batch.shape().size());
            return batch;
          }
        };
    T result = summary.of(batches);
    return List.of(
        new Partial<>(result, own.stream().map(SampleColumn::shape).toArray(Shape[]::new)));
  }

  /** Each list is empty, for no rows, or has one summary. */
  private static <T extends Serializable> List<Partial<T>> join(
      List<Partial<T>> first, List<Partial<T>> second, SampleColumn[] columns, Merge<T> merge) {
    if (first.isEmpty() || second.isEmpty()) {
      return new ArrayList<>(first.isEmpty() ? second : first);
    }
    Partial<T> a = first.get(0);
    Partial<T> b = second.get(0);
    for (int c = 0; c < columns.length; c++) {
      columns[c].requireLength(b.shapes[c].size(), a.shapes[c]);
    }
    return new ArrayList<>(
        List.of(new Partial<>(merge.of(a.summary.open(), b.summary.open()), a.shapes)));
  }

  /**
   * Runs a job, and brings a task's complaint about the data out of Spark's account of its failure.
   */
  private static <T> T run(Callable<T> job) {
    try {
      return job.call();
    } catch (Exception failure) {
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        if (cause instanceof TooLargeException refusal) {
          throw refusal;
        } else if (cause.getClass() == IllegalArgumentException.class) {
          throw new IllegalArgumentException(cause.getMessage(), failure);
        }
      }
      throw failure instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(failure.getMessage(), failure);
    }
  }

  private IllegalArgumentException noRows() {
    return Require.invalid(
        "column '%s' has no rows, but must have at least one", columns[0].name());
  }
}
