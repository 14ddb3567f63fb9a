package io.github.bayesrisk.spark;

import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * A dataset's rows in Spark's internal form. Merely asking a query for them runs its shuffles,
 * under adaptive execution, so this asks only when a job needs the partitions.
 */
final class DeferredRows extends RDD<InternalRow> {
  private static final long serialVersionUID = 1;
  private static final ClassTag<InternalRow> TAG = ClassTag.apply(InternalRow.class);

  /** Used on the driver only. Executors get the rows as this one's dependency. */
  private final transient Lazy<RDD<InternalRow>> source;

  private DeferredRows(QueryExecution query) {
    super(query.sparkSession().sparkContext(), dependencies(List.of()), TAG);
    source = new Lazy<>(query::toRdd);
  }

  static JavaRDD<InternalRow> of(Dataset<?> dataset) {
    if (!(dataset instanceof org.apache.spark.sql.classic.Dataset<?> classic)
        || dataset.isStreaming()) {
      throw Require.invalid(
          "the dataset is a stream or is on Spark Connect, but must be a batch in a classic"
              + " session");
    }
    return new DeferredRows(classic.queryExecution()).toJavaRDD();
  }

  private static Seq<Dependency<?>> dependencies(List<Dependency<?>> list) {
    return CollectionConverters.asScala(list).toList();
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    return dependencies(List.of(new OneToOneDependency<>(source.get())));
  }

  @Override
  public Partition[] getPartitions() {
    return source.get().partitions();
  }

  @Override
  public Iterator<InternalRow> compute(Partition partition, TaskContext task) {
    return firstParent(TAG).iterator(partition, task);
  }
}
