package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.GramSum;
import io.github.bayesrisk.internal.linalg.dense.IntegerGramSum;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The one pass that turns samples into moments, by whichever route suits their number and encoding.
 */
public final class SampleMoments {
  /** One thread's share of the scatter matrix. */
  private interface Lane extends AutoCloseable {
    void add(Samples batch, int index);

    /** Whether the total is the same however the samples are shared among lanes. */
    boolean isExact();

    void flush();

    @Override
    void close();
  }

  /** Progress is reported, and interrupts are noticed, about once in this many values. */
  private static final int VALUES_PER_REPORT = 1 << 18;

  /** Short enough that the lanes finish within a millisecond or so of each other. */
  private static final int ROWS_PER_PART = 256;

  /** The samples, or the first batch if more follow. */
  private final Samples samples;

  private final Iterator<Samples> rest;

  /** How many samples the kernels should be chosen for. */
  private final int expected;

  private final int size;
  private final LongConsumer progress;

  /** Whether the samples are one of several parts, whose batches may be overwritten later. */
  private final boolean isPart;

  private long done;

  private SampleMoments(
      Samples samples, Iterator<Samples> rest, LongConsumer progress, boolean isPart) {
    this.isPart = isPart;
    this.samples = samples;
    this.rest = rest;
    this.progress = progress;
    expected = rest.hasNext() ? Integer.MAX_VALUE : samples.count();
    size = samples.shape().size();
  }

  public static SignalMoments of(Samples samples, LongConsumer progress) {
    return new SampleMoments(samples, Collections.emptyIterator(), progress, false).compute();
  }

  /** As a root, however many samples there are. */
  public static SignalMoments asRoot(Samples samples) {
    return new SampleMoments(samples, Collections.emptyIterator(), done -> {}, false).asRoot();
  }

  /** Holds back enough batches to tell whether there are more samples than dimensions. */
  public static SignalMoments of(Iterator<Samples> batches) {
    Samples head = new Rebatched(batches, size -> size + 1).next();
    return new SampleMoments(head, batches, done -> {}, true).compute();
  }

  private SignalMoments compute() {
    if (expected <= size) {
      return asRoot();
    }

    return samples.encoding().bytes() == Byte.BYTES ? fromBytes() : fromDoubles();
  }

  /**
   * Welford's rows are themselves a root of the scatter matrix, and N samples give N − 1 of them.
   */
  private SignalMoments asRoot() {
    int count = samples.count();
    DMatrixRMaj root = Matrices.allocate(count, size);
    Mean mean = Mean.empty(size);
    double[] row = new double[size];
    double weight = 1 / Math.sqrt(count);
    samples.forEachBatch(
        (first, batch) ->
            visit(
                0,
                batch.count(),
                index -> {
                  batch.copyTo(index, index + 1, row, 0);
                  mean.absorb(row);
                  Vectors.scale(row, weight);
                  System.arraycopy(row, 0, root.data, Math.max(0, first + index - 1) * size, size);
                }));
    System.arraycopy(mean.value(), 0, root.data, (count - 1) * size, size);
    Examples examples = isPart ? null : Examples.all(samples, 1.0 / count, () -> helmert(count));
    return SignalMoments.of(
            samples.shape(),
            samples.unit(),
            mean,
            ExplicitMoments.ofRoot(root),
            new Sampling(1, count, examples))
        .withNames(samples.columnNames());
  }

  /**
   * Takes the root of Welford's rows back to the samples less their mean: Helmert's matrix, times
   * √N.
   */
  private static DMatrixRMaj helmert(int count) {
    DMatrixRMaj matrix = Matrices.allocate(count, count - 1);
    for (int later = 1; later < count; later++) {
      double entry = Math.sqrt(count / (later * (later + 1.0)));
      for (int i = 0; i < later; i++) {
        matrix.unsafe_set(i, later - 1, -entry);
      }
      matrix.unsafe_set(later, later - 1, later * entry);
    }
    return matrix;
  }

  private SignalMoments fromDoubles() {
    DMatrixRMaj scatter = Matrices.allocate(size, size);
    List<Mean> means =
        run(
            DoubleLane::new,
            lane -> {
              lane.sum.addTo(scatter);
              return lane.mean;
            });
    Mean mean = means.get(0);
    for (Mean next : means.subList(1, means.size())) {
      if (mean.count() == 0) {
        mean = next;
      } else if (next.count() > 0) {
        Matrices.addOuterProduct(
            scatter,
            (double) mean.count() * next.count() / (mean.count() + next.count()),
            mean.gapTo(next));
        mean = mean.merge(next);
      }
    }
    CommonOps_DDRM.divide(scatter, (double) done);
    return dense(mean, scatter);
  }

  private SignalMoments fromBytes() {
    DMatrixRMaj scatter = Matrices.allocate(size, size);
    double[] sums = new double[size];
    for (double[] laneSums : run(ByteLane::new, lane -> lane.finish(scatter))) {
      Vectors.addScaled(sums, 1, laneSums);
    }
    // Moving the origin to the integers nearest the mean is exact, and leaves nothing to cancel.
    double count = (double) done;
    double[] shift = Vectors.of(size, j -> Math.rint(sums[j] / count));
    double[] rest = Vectors.of(size, j -> sums[j] - count * shift[j]);
    double unit = samples.encoding().divisor();
    double weight = 1 / (count * unit * unit);
    for (int i = 0; i < size; i++) {
      double offset = rest[i] / count;
      for (int j = 0, at = i * size; j <= i; j++) {
        double exact = scatter.data[at + j] - shift[i] * sums[j] - rest[i] * shift[j];
        scatter.data[at + j] = (exact - offset * rest[j]) * weight;
      }
    }
    return dense(
        new Mean(
            Vectors.of(size, j -> (sums[j] + 128 * count) / (count * unit)),
            new double[size],
            done),
        scatter);
  }

  private SignalMoments dense(Mean mean, DMatrixRMaj lowerCovariance) {
    Matrices.mirrorLower(lowerCovariance);
    return SignalMoments.of(
            samples.shape(),
            samples.unit(),
            mean,
            ExplicitMoments.ofCovariance(mean.value(), lowerCovariance),
            isPart ? Sampling.ofCount(done) : Sampling.of(samples))
        .withNames(samples.columnNames());
  }

  private <L extends Lane, R> List<R> run(Supplier<L> newLane, Function<L, R> finish) {
    int count = GramSum.lanes(expected, size);
    List<L> lanes = new ArrayList<>();
    try {
      while (lanes.size() < count) {
        lanes.add(newLane.get());
      }
      Consumer<Samples> add = batch -> share(batch, lanes);
      samples.forEachBatch((first, batch) -> add.accept(batch));
      rest.forEachRemaining(add);
      Parallel.forEach(count, part -> lanes.get(part).flush());
      List<R> results = new ArrayList<>();
      lanes.forEach(lane -> results.add(finish.apply(lane)));
      return results;
    } finally {
      lanes.forEach(Lane::close);
    }
  }

  /**
   * Gives each lane a fixed part of the batch, so that the rounding is the same on every run. Exact
   * sums have no rounding, so there a lane takes more whenever it is free.
   */
  private void share(Samples batch, List<? extends Lane> lanes) {
    int count = batch.count();
    int parts = Math.max(lanes.size(), lanes.get(0).isExact() ? count / ROWS_PER_PART : 0);
    var next = new AtomicInteger(lanes.size());
    Parallel.forEach(
        lanes.size(),
        own -> {
          Lane lane = lanes.get(own);
          for (int part = own; part < parts; part = next.getAndIncrement()) {
            visit(
                Parallel.boundary(count, parts, part),
                Parallel.boundary(count, parts, part + 1),
                index -> lane.add(batch, index));
          }
        });
  }

  private void visit(int from, int to, IntConsumer action) {
    int step = Math.max(1, VALUES_PER_REPORT / size);
    for (int start = from; start < to; ) {
      Parallel.stopIfInterrupted();
      int end = start + Math.min(step, to - start);
      for (int index = start; index < end; index++) {
        action.accept(index);
      }
      report(end - start);
      start = end;
    }
  }

  private synchronized void report(int more) {
    done += more;
    progress.accept(done);
  }

  private final class DoubleLane implements Lane {
    private final Mean mean = Mean.empty(size);
    private final double[] row = new double[size];
    private final GramSum sum = GramSum.open(expected, size);

    @Override
    public void add(Samples batch, int index) {
      batch.copyTo(index, index + 1, row, 0);
      mean.absorb(row);
      sum.add(row);
    }

    @Override
    public boolean isExact() {
      return false;
    }

    @Override
    public void flush() {
      sum.flush();
    }

    @Override
    public void close() {
      sum.close();
    }
  }

  /** Sums bytes less 128, which keeps the products small enough to be exact in single precision. */
  private final class ByteLane implements Lane {
    private static final float[] CENTRED = new float[256];

    /** This many values of at most 128 sum exactly in a float. */
    private static final int EXACT_ROWS = 1 << 16;

    static {
      for (int value = 0; value < CENTRED.length; value++) {
        CENTRED[value] = value - 128f;
      }
    }

    private final byte[] bytes = new byte[size];
    private final float[] row = new float[size];
    private final float[] recentSums = new float[size];
    private final double[] sums = new double[size];
    private final IntegerGramSum sum = IntegerGramSum.open(expected, size);
    private int rows;

    @Override
    public void add(Samples batch, int index) {
      batch.copyTo(index, index + 1, bytes, 0);
      for (int j = 0; j < row.length; j++) {
        row[j] = CENTRED[bytes[j] & 0xFF];
      }
      for (int j = 0; j < row.length; j++) {
        recentSums[j] += row[j];
      }
      sum.add(row);
      if (++rows % EXACT_ROWS == 0) {
        bankSums();
      }
    }

    @Override
    public boolean isExact() {
      return true;
    }

    @Override
    public void flush() {
      sum.flush();
      bankSums();
    }

    double[] finish(DMatrixRMaj scatter) {
      sum.addTo(scatter);
      return sums;
    }

    private void bankSums() {
      Arrays.setAll(sums, j -> sums[j] + recentSums[j]);
      Arrays.fill(recentSums, 0);
    }

    @Override
    public void close() {
      sum.close();
    }
  }
}
