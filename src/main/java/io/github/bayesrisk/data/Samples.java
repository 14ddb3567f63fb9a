package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.jspecify.annotations.Nullable;

/**
 * Immutable samples of one {@link Shape}. A sample is a row.
 *
 * <p>Every value is finite: a NaN or an infinity is refused, with its sample and position, when the
 * samples are made. Indices start at 0. Samples too large for memory are {@linkplain #streamed
 * streamed}, and work in every call whose result fits.
 */
public final class Samples {
  /** Computes one sample from another. It is called from several threads. */
  @FunctionalInterface
  public interface RowFunction {
    /**
     * Writes every value of {@code output}, for sample {@code index}. It may overwrite the input.
     */
    void apply(int index, double[] input, double[] output);
  }

  /** Receives consecutive samples, in memory. */
  @FunctionalInterface
  public interface BatchConsumer {
    /** Takes the batch that starts at sample {@code first}. */
    void accept(int first, Samples batch);
  }

  /** Receives consecutive samples of two sets, in memory. */
  @FunctionalInterface
  public interface PairConsumer {
    /** Takes the two batches that start at sample {@code first}. */
    void accept(int first, Samples batch, Samples otherBatch);
  }

  /** Samples to fit on, and samples held out. */
  public record Split(Samples train, Samples test) {}

  private static final int BATCH_BYTES = 1 << 24;

  private final Storage storage;
  private final Shape shape;
  private final List<String> columnNames;
  private final Scale.Unit unit;

  Samples(Storage storage, Shape shape, List<String> columnNames) {
    this(storage, shape, columnNames, storage.unit());
  }

  Samples(Storage storage, Shape shape, List<String> columnNames, Scale.Unit unit) {
    this.unit = unit;
    this.storage = storage;
    this.shape = shape;
    this.columnNames = columnNames;
  }

  /** A copy of the rows, as vectors. */
  public static Samples of(DMatrixRMaj rows) {
    return of(rows, Shape.of(rows.numCols));
  }

  /** A copy of the rows, each of the given shape. */
  public static Samples of(DMatrixRMaj rows, Shape shape) {
    return wrap(rows.copy(), shape);
  }

  /** A copy of the rows, as vectors. */
  public static Samples of(SimpleMatrix rows) {
    return of(rows.toArray2());
  }

  /** A copy of the rows, as vectors. */
  public static Samples of(double[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.DOUBLES);
  }

  /** A copy of the rows, as vectors in single precision. */
  public static Samples of(float[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.FLOATS);
  }

  /**
   * The stored values of images of one size, with no colour management: 8- and 16-bit pixels scaled
   * to [0, 1], others as they stand. A palette is looked up. Alpha is a last channel if any pixel
   * of any image is not opaque. Grey images among colour ones become colour.
   */
  public static Samples ofImages(List<BufferedImage> images) {
    return Images.toSamples(images);
  }

  /** The rows without a copy. The caller must not change them afterwards. */
  public static Samples wrap(DMatrixRMaj rows, Shape shape) {
    if (rows.numCols != shape.size()) {
      throw Require.invalid(
          "the matrix is %d×%d, but a sample is a row, and one of shape %s has %d values",
          rows.numRows, rows.numCols, shape, shape.size());
    }
    return wrap(rows.data, rows.getNumElements(), Encoding.DOUBLES, shape);
  }

  /** Consecutive samples without a copy. The caller must not change them afterwards. */
  public static Samples wrap(float[] values, Shape shape) {
    return wrap(values, values.length, Encoding.FLOATS, shape);
  }

  /**
   * Unsigned bytes as pixels from 0 to 1, without a copy. The caller must not change them
   * afterwards.
   */
  public static Samples wrapPixels(byte[] pixels, Shape shape) {
    return wrap(pixels, pixels.length, Encoding.PIXELS_8, shape);
  }

  static Samples wrap(Object array, int length, Encoding encoding, Shape shape) {
    if (length % shape.size() != 0) {
      throw Require.invalid(
          "there are %d values, but each sample of shape %s takes %d", length, shape, shape.size());
    }
    Block block = Block.checked(array, encoding, 0, length / shape.size(), shape.size());
    return new Samples(new Blocks(List.of(block)), shape, List.of());
  }

  /**
   * Samples that stay outside memory, and are read in batches on every pass.
   *
   * @param source opens a pass at the given sample; every pass must give the same values
   */
  public static Samples streamed(
      int count, Shape shape, Encoding encoding, IntFunction<SampleReader> source) {
    return new Samples(
        new Streamed(source, 0, Require.atLeast("count", count, 0), encoding), shape, List.of());
  }

  /**
   * The samples of all parts, in order and in memory, with the first part's shape and names.
   *
   * @throws IllegalArgumentException if the parts differ in shape, or in {@link Scale}
   */
  public static Samples concat(List<Samples> parts) {
    return Concatenation.of(parts);
  }

  /** The number of samples. */
  public int count() {
    return storage.count();
  }

  /** The shape of one sample. */
  public Shape shape() {
    return shape;
  }

  /** How the values are stored. */
  public Encoding encoding() {
    return storage.encoding();
  }

  /** What the values are measured in. Samples computed from these inherit it. */
  public Scale.Unit unit() {
    return unit;
  }

  /** Whether the samples stay outside memory, and are read or computed again on every pass. */
  public boolean isStreamed() {
    return storage instanceof Streamed;
  }

  /** The name of each value of a sample, or an empty list if they have none. */
  public List<String> columnNames() {
    return columnNames;
  }

  /** A copy of one sample. */
  public double[] get(int index) {
    requireIndex(index);
    double[] row = new double[shape.size()];
    copyTo(index, index + 1, row, 0);
    return row;
  }

  /** A copy of the value at one position of every sample, such as the y of a regression. */
  public double[] column(int position) {
    if (position < 0 || position >= shape.size()) {
      throw Require.invalid(
          "position is %d, but a sample's %d values are numbered from 0", position, shape.size());
    }
    return map(Shape.of(1), () -> (index, values, result) -> result[0] = values[position])
        .toMatrix()
        .data;
  }

  /**
   * One sample as a grey or colour image, with alpha if it has 2 or 4 channels. Values are clipped
   * to [0, 1] and rounded to 8 bits. 16-bit pixels keep their 16 bits, and unscaled bytes stand as
   * they are.
   */
  public BufferedImage toImage(int index) {
    return Images.toImage(get(index), shape, encoding());
  }

  /** A copy as a count × size matrix. */
  public DMatrixRMaj toMatrix() {
    DMatrixRMaj matrix =
        Memory.guard(
            () -> "a matrix of " + this,
            "take a slice of the samples",
            () -> Matrices.allocate(count(), shape.size()));
    forEachBatch(
        (first, batch) -> batch.copyTo(0, batch.count(), matrix.data, first * shape.size()));
    return matrix;
  }

  /**
   * Copies samples {@code from} to {@code to - 1} into {@code target}, starting at {@code offset}.
   */
  public void copyTo(int from, int to, double[] target, int offset) {
    copy(from, to, target, offset);
  }

  /** Copies samples that are encoded as bytes, as they are stored. */
  public void copyTo(int from, int to, byte[] target, int offset) {
    if (encoding().bytes() != Byte.BYTES && from < to) {
      throw Require.invalid(
          "the samples are %s, but must be bytes to be copied as bytes", encoding());
    }
    copy(from, to, target, offset);
  }

  /**
   * Copies positions {@code from} to {@code to - 1} of one sample, so that a large one can be
   * worked through in pieces. Streamed samples are best {@linkplain #forEachBatch batched} first.
   */
  public void copyPartTo(int index, int from, int to, double[] target, int offset) {
    requireIndex(index);
    Require.within("from", from, 0, Require.within("to", to, 0, shape.size()));
    if (storage instanceof Blocks blocks) {
      blocks.copyPart(index, from, to - from, target, offset);
    } else {
      slice(index, index + 1).blocks().copyPart(0, from, to - from, target, offset);
    }
  }

  private void copy(int from, int to, Object target, int offset) {
    requireRange(from, to);
    if (storage instanceof Blocks blocks) {
      blocks.copy(from, to, target, offset);
    } else {
      slice(from, to).blocks().copy(0, to - from, target, offset);
    }
  }

  /** The same values in another shape of the same size. */
  public Samples withShape(Shape newShape) {
    if (newShape.size() != shape.size()) {
      throw Require.invalid(
          "shape is %s, with %d values, but each sample has %d",
          newShape, newShape.size(), shape.size());
    }
    return new Samples(storage, newShape, columnNames, unit);
  }

  /** The same samples with a name for each value. */
  public Samples withColumnNames(List<String> names) {
    if (names.size() != shape.size()) {
      throw Require.invalid(
          "there are %d names, but each sample has %d values", names.size(), shape.size());
    }
    return new Samples(storage, shape, List.copyOf(names), unit);
  }

  /** The same values, stated to be in this unit. */
  public Samples withUnit(Scale.Unit newUnit) {
    return new Samples(storage, shape, columnNames, newUnit);
  }

  /**
   * Pixels as the whole numbers that were stored, such as 0 to 255. Other samples are unchanged.
   */
  public Samples unscaled() {
    return storage.unit() == Scale.Unit.PIXELS
        ? with(storage.unscaled()).withUnit(Scale.Unit.UNSCALED_PIXELS)
        : this;
  }

  /** Every value times a factor, such as 1 / 255.0 for pixels that were stored as other numbers. */
  public Samples scaled(double factor) {
    Require.positive("the size of the factor", Math.abs(factor));
    return Rescaling.scaled(this, factor);
  }

  /**
   * The values as pixels, by the linear map that takes {@code black} to 0 and {@code white} to 1.
   * Nothing is clipped.
   */
  public Samples rescaled(double black, double white) {
    Require.positive("the distance from black to white", Math.abs(white - black));
    return Rescaling.rescaled(this, black, white);
  }

  /**
   * Images of shape (channels, height, width), as in PyTorch, in the order that this library uses.
   */
  public Samples channelsLast() {
    int[] axes = shape.dimensions();
    if (axes.length != 3) {
      throw Require.invalid("shape is %s, but must be (channels, height, width)", shape);
    }
    return map(
        Shape.image(axes[1], axes[2], axes[0]),
        () ->
            (index, planes, pixels) ->
                Matrices.transpose(planes, pixels, 0, axes[0], axes[1] * axes[2]));
  }

  /** The columns as samples, for data that has a sample in each column. */
  public Samples transposed() {
    Require.atLeast("the number of samples", count(), 1);
    return Memory.guard(
        () -> "transposing " + this,
        "save the data with a sample in each row",
        () -> wrap(Matrices.transpose(toMatrix()), Shape.of(count())).withUnit(unit));
  }

  /** Samples {@code from} to {@code to - 1}, without a copy. */
  public Samples slice(int from, int to) {
    requireRange(from, to);
    return with(storage.slice(from, to));
  }

  /** The samples at these indices, which may repeat. */
  public Samples select(int... indices) {
    Arrays.stream(indices).forEach(this::requireIndex);
    return with(blocks().select(indices, shape.size()));
  }

  /** Each sample followed by the other set's, as one vector. They are joined as they are read. */
  public Samples beside(Samples other) {
    requirePaired("samples", other, "others");
    return SideBySide.of(this, other);
  }

  /** The named columns, in the order given. */
  public Samples columns(String... names) {
    return SampleCopies.ofColumns(this, List.of(names));
  }

  /**
   * The samples in random order. Sets of equal count, such as pairs, get the same order from a
   * seed.
   */
  public Samples shuffle(long seed) {
    return select(Seeds.permutation(count(), seed));
  }

  /**
   * The first {@code trainShare} of the samples, and the rest. {@link #shuffle} first for a random
   * split.
   */
  public Split split(double trainShare) {
    long cut = Math.round(trainShare * count());
    if (cut < 1 || cut >= count()) {
      throw Require.invalid(
          "trainShare is %s, but must be between 0 and 1 and leave some of the %d samples on each"
              + " side",
          trainShare, count());
    }
    return new Split(slice(0, (int) cut), slice((int) cut, count()));
  }

  /**
   * A function applied to each sample, in parallel.
   *
   * @param newFunction makes one function for each thread, so that it can keep scratch space
   */
  public Samples map(Shape outputShape, Supplier<RowFunction> newFunction) {
    return SampleMapping.byRows(this, outputShape, newFunction);
  }

  /**
   * A function applied, in parallel, to matrices of consecutive samples. It returns a new matrix
   * with a row for each sample, which the result keeps.
   */
  public Samples mapBlocks(Shape outputShape, UnaryOperator<DMatrixRMaj> function) {
    return SampleMapping.byBlocks(this, outputShape, function);
  }

  /** Hands over all samples in order, in batches that fit in memory. */
  public void forEachBatch(BatchConsumer consumer) {
    if (storage instanceof Blocks) {
      consumer.accept(0, this);
    } else {
      forEachBatch(batchSize(), consumer);
    }
  }

  /** As {@link #forEachBatch}, in step with as many other samples. */
  public void forEachBatchWith(Samples other, PairConsumer consumer) {
    requirePaired("samples", other, "others");
    try (SampleReader others = other.reader()) {
      forEachBatch(
          Math.min(batchSize(), other.batchSize()),
          (first, batch) -> consumer.accept(first, batch, others.next(batch.count())));
    }
  }

  private int batchSize() {
    return storage instanceof Blocks
        ? Integer.MAX_VALUE
        : (int) Math.max(1, BATCH_BYTES / ((long) shape.size() * encoding().bytes()));
  }

  /** Hands over all samples in order, {@code size} at a time. */
  public void forEachBatch(int size, BatchConsumer consumer) {
    Require.atLeast("size", size, 1);
    try (SampleReader reader = reader()) {
      for (long first = 0; first < count(); first += size) {
        Parallel.stopIfInterrupted();
        consumer.accept((int) first, reader.next((int) Math.min(size, count() - first)));
      }
    }
  }

  /** Opens one pass through the samples, for work that reads several sets in step. */
  public SampleReader reader() {
    return new Pass(
        storage instanceof Streamed streamed ? streamed.source().apply(streamed.first()) : null);
  }

  /** The same samples in memory. */
  public Samples load() {
    return with(blocks());
  }

  Blocks blocks() {
    if (storage instanceof Blocks blocks) {
      return blocks;
    }
    Blocks.requireRoom(count(), shape.size(), encoding());
    List<Block> parts = new ArrayList<>();
    forEachBatch((first, batch) -> parts.addAll(batch.blocks().parts()));
    return new Blocks(parts);
  }

  private Samples with(Storage other) {
    return new Samples(other, shape, columnNames, unit);
  }

  /** Refuses other samples, naming both sets, unless there is one for each of these. */
  public void requirePaired(String name, Samples other, String otherName) {
    if (other.count() != count()) {
      throw Require.invalid(
          "there are %d %s, but %d %s%s",
          count(),
          name,
          other.count(),
          otherName,
          shape.equals(other.shape)
                  && shape.isFlat()
                  && shape.size() > Math.min(count(), other.count())
              ? ". A sample is a row: if yours are columns, use Samples.transposed()"
              : "");
    }
  }

  private void requireIndex(int index) {
    if (index < 0 || index >= count()) {
      throw Require.invalid("index is %d, but the %d samples are numbered from 0", index, count());
    }
  }

  private void requireRange(int from, int to) {
    if (from < 0 || from > to || to > count()) {
      throw Require.invalid(
          "the range is %d to %d, but must lie within 0 to %d", from, to, count());
    }
  }

  @Override
  public String toString() {
    return count()
        + (count() == 1 ? " sample of " : " samples of ")
        + shape
        + (shape.isFlat() ? " values, " : ", ")
        + encoding()
        + (isStreamed() ? ", streamed" : "");
  }

  private final class Pass implements SampleReader {
    private final @Nullable SampleReader source;
    private int position;

    Pass(@Nullable SampleReader source) {
      this.source = source;
    }

    @Override
    public Samples next(int count) {
      Samples expected = slice(position, position + count);
      position += count;
      if (source == null) {
        return expected;
      }
      Samples read = source.next(count);
      Samples batch =
          encoding().divisor() == 1 && read.encoding().unscaled() == encoding()
              ? read.unscaled()
              : read;
      if (batch.count() != count
          || batch.shape.size() != shape.size()
          || (count > 0 && batch.encoding() != encoding())) {
        throw Require.invalid("the source gave %s, but %s were expected", batch, expected);
      }
      return with(batch.blocks());
    }

    @Override
    public void close() {
      if (source != null) {
        source.close();
      }
    }
  }
}
