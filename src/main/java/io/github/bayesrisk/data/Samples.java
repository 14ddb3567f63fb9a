package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;

/**
 * Immutable samples of one {@link Shape}. A sample is a row.
 *
 * <p>A NaN or an infinity is refused, with its sample and position, when the samples are made. Only
 * {@link #ofImage(float[][]) images} and {@link #wrapMasked(float[], Shape) masked samples} may
 * hold NaN. Indices start at 0. Samples too large for memory are {@linkplain #streamed streamed}. A
 * call that gives one result for each sample, such as an operator, noise or an estimator, returns
 * streamed samples if they would take more than a quarter of the heap's limit. Those are computed
 * whenever they are read, with the same values each time; {@link #load} keeps them. A call that
 * cannot fit throws a {@link io.github.bayesrisk.limits.TooLargeException}.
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

  /** Computes a matrix of samples from another. It is called from several threads. */
  @FunctionalInterface
  public interface BlockFunction {
    /** A row for each of the rows that start at sample {@code first}, which it may overwrite. */
    DMatrixRMaj apply(int first, DMatrixRMaj rows);
  }

  /** Computes a batch of samples from another. It is called on one thread at a time. */
  @FunctionalInterface
  public interface BatchFunction {
    /** One result for each sample of the batch that starts at sample {@code first}. */
    Samples apply(int first, Samples batch);
  }

  /** Receives consecutive samples, in memory. */
  @FunctionalInterface
  public interface BatchConsumer {
    /** Takes the batch that starts at sample {@code first}. */
    void accept(int first, Samples batch);
  }

  /** Samples to fit on, and samples held out. */
  public record Split(Samples train, Samples test) {}

  /** Two sets whose samples belong together, one for one. */
  public record Pairs(Samples inputs, Samples targets) {}

  private final Storage storage;
  private final Shape shape;
  private final Labels labels;

  Samples(Storage storage, Shape shape, List<String> columnNames) {
    this(
        storage,
        shape,
        Labels.of(storage.unit())
            .withWhite(storage.encoding().white())
            .withColumnNames(columnNames));
  }

  Samples(Storage storage, Shape shape, Labels labels) {
    this.storage = storage;
    this.shape = shape;
    this.labels = labels;
  }

  /** A copy of the rows, as vectors. */
  public static Samples of(DMatrixRMaj rows) {
    return of(rows, Shape.of(rows.numCols));
  }

  /** A copy of the rows, each of the given shape. */
  public static Samples of(DMatrixRMaj rows, Shape shape) {
    return SampleCopies.ofMatrix(rows.numRows, () -> wrap(rows.copy(), shape));
  }

  /** A copy of the rows, as vectors. */
  public static Samples of(SimpleMatrix rows) {
    return SampleCopies.ofMatrix(rows.getNumRows(), () -> of(rows.toArray2()));
  }

  /**
   * A copy of the rows, each a sample of its own. For an image, use {@link #ofImage(double[][])}.
   */
  public static Samples of(double[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.DOUBLES, false);
  }

  /**
   * A copy of the rows, each a sample of its own. For an image, use {@link #ofImage(float[][])}.
   */
  public static Samples of(float[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.FLOATS, false);
  }

  /**
   * A copy of one grey image, whose values stand as they are. {@link #toFloatArray} is the way
   * back.
   *
   * @param rows the pixel in row y and column x is {@code rows[y][x]}. NaN masks a pixel
   */
  public static Samples ofImage(float[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.FLOATS, true).asOneSample();
  }

  /** As {@link #ofImage(float[][])}. {@link #toArray} is the way back. */
  public static Samples ofImage(double[][] rows) {
    return SampleCopies.ofRows(rows, Encoding.DOUBLES, true).asOneSample();
  }

  /** One image, read as by {@link #ofImages}. {@link #toImage} is the way back. */
  public static Samples ofImage(BufferedImage image) {
    return ofImages(List.of(image));
  }

  /**
   * The stored values of images of one size, with no colour management: 8- and 16-bit pixels scaled
   * to [0, 1], others as they stand. A palette is looked up. Alpha is a last channel if any pixel
   * of any image is not opaque. Grey images among colour ones become colour.
   */
  public static Samples ofImages(List<BufferedImage> images) {
    return Memory.guard(
        () -> "a copy of " + images.size() + " images",
        "use fewer or smaller images",
        () -> Images.toSamples(images));
  }

  /**
   * The rows without a copy. The caller must not change them afterwards.
   *
   * @param rows a sample in each row. It must not change afterwards
   * @param shape of as many values as a row has
   * @return samples that share the matrix
   * @throws IllegalArgumentException for a value that is NaN or infinite
   */
  public static Samples wrap(DMatrixRMaj rows, Shape shape) {
    if (rows.numCols != shape.size()) {
      throw Require.invalid(
          "the matrix is %d×%d, but a sample is a row, and one of shape %s has %d values",
          rows.numRows, rows.numCols, shape, shape.size());
    }
    return wrap(rows.data, rows.getNumElements(), Encoding.DOUBLES, shape, false);
  }

  /** Consecutive samples without a copy. The caller must not change them afterwards. */
  public static Samples wrap(float[] values, Shape shape) {
    return wrap(values, values.length, Encoding.FLOATS, shape, false);
  }

  /**
   * As {@link #wrap(float[], Shape)}, where NaN marks a value that was not observed. {@code
   * Restoration} and {@code Noise.estimate} take it as a mask. It survives {@link #get}, scaling,
   * rearranging and writing to a file. Everything else refuses it, until {@link #withNaNAs} fills
   * it.
   */
  public static Samples wrapMasked(float[] values, Shape shape) {
    return wrap(values, values.length, Encoding.FLOATS, shape, true);
  }

  /** As {@link #wrapMasked(float[], Shape)}, in double precision. */
  public static Samples wrapMasked(double[] values, Shape shape) {
    return wrap(values, values.length, Encoding.DOUBLES, shape, true);
  }

  /**
   * Unsigned bytes as pixels from 0 to 1, without a copy. The caller must not change them
   * afterwards.
   */
  public static Samples wrapPixels(byte[] pixels, Shape shape) {
    return wrap(pixels, pixels.length, Encoding.PIXELS_8, shape, false);
  }

  private static Samples wrap(
      Object array, int length, Encoding encoding, Shape shape, boolean allowNaN) {
    if (length % shape.size() != 0) {
      throw Require.invalid(
          "there are %d values, but each sample of shape %s takes %d", length, shape, shape.size());
    }
    Block block =
        new Block(array, encoding, 0, length / shape.size(), shape.size()).checked(0, allowNaN);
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
    return labels.unit();
  }

  /** Whether the samples stay outside memory, and are read or computed again on every pass. */
  public boolean isStreamed() {
    return storage instanceof Streamed;
  }

  /** Whether any value is masked by NaN. Streamed samples are read to find out. */
  public boolean hasNaN() {
    boolean[] found = {false};
    forEachBatch(
        (first, batch) -> found[0] |= batch.blocks().parts().stream().anyMatch(Block::hasNaN));
    return found[0];
  }

  /** The name of each value of a sample, or an empty list if they have none. */
  public List<String> columnNames() {
    return labels.columnNames();
  }

  /** The group of each sample, or an empty list if {@linkplain #withGroups none were given}. */
  public List<String> groups() {
    return labels.groups();
  }

  /** The label of each sample, such as a table's id, or an empty list. Estimates keep them. */
  public List<String> rowLabels() {
    return labels.rows().values();
  }

  /** The name of the column that the {@link #rowLabels} came from, which may be empty. */
  public String rowLabelName() {
    return labels.rows().name();
  }

  /**
   * The values as an aligned table, with their names and labels. It shows 200 rows and columns at
   * most.
   */
  public String toText() {
    return SampleText.of(this);
  }

  /** A copy of one sample. */
  public double[] get(int index) {
    requireIndex(index);
    return Extraction.row(this, index);
  }

  /** A copy of the value at one position of every sample, such as the y of a regression. */
  public double[] column(int position) {
    return Extraction.column(this, position);
  }

  /**
   * One sample as a grey or colour image, with alpha if it has 2 or 4 channels. Values are clipped
   * to [0, 1] and rounded to 8 bits, or to 16 if they were computed from deeper pixels. Values that
   * come from {@link #unscaled} pixels stand as they are, and NaN is black.
   *
   * @throws IllegalArgumentException for values on another scale, such as 0 to 255
   */
  public BufferedImage toImage(int index) {
    requireIndex(index);
    return Memory.guard(
        () -> "an image of " + shape,
        "use a smaller image",
        () -> Rendering.of(slice(index, index + 1).load()));
  }

  /** A copy of one image, row by row. A row holds each pixel's channels one after another. */
  public double[][] toArray(int index) {
    requireIndex(index);
    return Extraction.rows(this, index, double[][]::new, row -> row);
  }

  /** As {@link #toArray}, in single precision. */
  public float[][] toFloatArray(int index) {
    requireIndex(index);
    return Extraction.rows(this, index, float[][]::new, Extraction::toFloats);
  }

  /** A copy as a count × size matrix. */
  public DMatrixRMaj toMatrix() {
    return Extraction.matrix(this);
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
      blocks.requireNoNaN(from, to);
      blocks.copy(from, to, target, offset);
    } else {
      slice(from, to).load().copy(0, to - from, target, offset);
    }
  }

  /** The same values in another shape of the same size. */
  public Samples withShape(Shape newShape) {
    if (newShape.size() != shape.size()) {
      throw Require.invalid(
          "shape is %s, with %d values, but each sample has %d",
          newShape, newShape.size(), shape.size());
    }
    return new Samples(storage, newShape, labels);
  }

  /** The same samples with a name for each value or, from an empty list, with none. */
  public Samples withColumnNames(List<String> names) {
    if (!names.isEmpty() && names.size() != shape.size()) {
      throw Require.invalid(
          "there are %d names, but each sample has %d values", names.size(), shape.size());
    }
    return with(labels.withColumnNames(List.copyOf(names)));
  }

  /**
   * The same samples with a label for each or, from an empty list, with none.
   *
   * @param name the heading of their column in a table
   */
  public Samples withRowLabels(String name, List<String> rowLabels) {
    if (!rowLabels.isEmpty() && rowLabels.size() != count()) {
      throw Require.invalid(
          "there are %d row labels, but each of the %d samples needs one",
          rowLabels.size(), count());
    }
    return with(labels.withRows(new RowLabels(name, List.copyOf(rowLabels), Set.of())));
  }

  /**
   * All samples but these. Their labels are remembered, so that {@link #pairedWith} leaves out
   * their partners. Samples with no labels are first labelled with their row numbers, from 1.
   */
  public Samples withoutRows(int... indices) {
    return Pairing.withoutRows(this, indices);
  }

  /**
   * These samples and their targets, lined up by their {@link #rowLabels}, without the rows that
   * were dropped from either. Regression and metrics do this themselves; call it before you split
   * or shuffle.
   *
   * @return the pairs in these samples' order. Sets that lack labels are returned as they are
   * @throws IllegalArgumentException if a label is in only one set, or the pairing is ambiguous
   */
  public Pairs pairedWith(Samples targets) {
    return Pairing.of(this, targets);
  }

  /**
   * As {@link #pairedWith}, leaving out the rows whose label is in only one of the tables.
   *
   * @param targets a table that has named row labels, as this one must
   * @return the rows that both have, in this table's order
   */
  public Pairs joinedWith(Samples targets) {
    return Pairing.whereBothHaveRows(this, targets);
  }

  /** The same values, stated to be in this unit. */
  public Samples withUnit(Scale.Unit newUnit) {
    return with(labels.withUnit(newUnit));
  }

  /**
   * The same samples, each in a named group, such as its patient. Cross-validation and held-out
   * errors keep a group on one side. Groups stay with their samples through slicing and mapping.
   *
   * @param groups one for each sample; an empty name is no group
   */
  public Samples withGroups(List<String> groups) {
    if (groups.size() != count()) {
      throw Require.invalid(
          "there are %d group labels, but each of the %d samples needs one",
          groups.size(), count());
    }
    return with(labels.withGroups(List.copyOf(groups)));
  }

  /** As {@link #withGroups(List)}, with a number for each name. */
  public Samples withGroups(int... groups) {
    return withGroups(Arrays.stream(groups).mapToObj(Integer::toString).toList());
  }

  /**
   * Pixels as the whole numbers that were stored, such as 0 to 255, and results computed from them
   * on that same scale. Other samples are unchanged.
   */
  public Samples unscaled() {
    return Rescaling.unscaled(this, storage);
  }

  /** The same samples with this value in the place of every NaN. */
  public Samples withNaNAs(double value) {
    Require.nonNegative("the size of the value", Math.abs(value));
    return Rescaling.withNaNAs(this, value);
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
   * Images of shape (channels, height, width), as in PyTorch, with the channels last as this
   * library has them. Four axes are a volume. Pixels stay pixels.
   */
  public Samples channelsLast() {
    return Axes.channelsLast(this);
  }

  /** The columns as samples, for data that has a sample in each column. */
  public Samples transposed() {
    return withShape(Shape.of(shape.size())).samplesLast();
  }

  /**
   * The samples of an array whose last axis counts them, as is MATLAB's habit. A height × width × n
   * array is read as height samples of width × n; this gives its n images. A complex array has one
   * more axis after that one, so it needs {@link #samplesAlong}.
   */
  public Samples samplesLast() {
    return samplesAlong(shape.dimensions().length);
  }

  /**
   * The samples of an array in which another axis than the first counts them. It makes one copy.
   *
   * @param axis of the whole array, as in its file: 0 is the axis that counts the samples now
   */
  public Samples samplesAlong(int axis) {
    return Axes.samplesAlong(this, axis);
  }

  /**
   * All samples as one, with an axis in front that counted them. A kernel or an image that was
   * saved as a plain array is read row by row, and this puts it together.
   */
  public Samples asOneSample() {
    return Axes.asOneSample(this);
  }

  /** These images, such as the pages of a stack, as the slices of one {@link Shape#volume}. */
  public Samples asVolume() {
    return Axes.asVolume(this);
  }

  /** The slices of each volume in turn, as images in memory. It undoes {@link #asVolume}. */
  public Samples pages() {
    return Axes.pages(this);
  }

  /** |z| of complex samples, whose last axis of two is dropped. */
  public Samples magnitude() {
    return ComplexParts.magnitude(this);
  }

  /** arg z of complex samples, in radians from −π to π. Their last axis of two is dropped. */
  public Samples phase() {
    return ComplexParts.phase(this);
  }

  /** Samples {@code from} to {@code to - 1}, without a copy. */
  public Samples slice(int from, int to) {
    requireRange(from, to);
    return new Samples(storage.slice(from, to), shape, labels.slice(from, to));
  }

  /** A copy, in memory, of the samples at these indices, which may repeat. */
  public Samples select(int... indices) {
    Arrays.stream(indices).forEach(this::requireIndex);
    return SampleCopies.selected(this, indices);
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
    return select(Seeds.SHUFFLE.permutation(count(), seed));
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
   * A function applied to each sample, in parallel. It must have no side effects, because a result
   * that is too large to hold is streamed.
   *
   * @param newFunction makes one function for each thread, so that it can keep scratch space
   */
  public Samples map(Shape outputShape, Supplier<RowFunction> newFunction) {
    return new SampleMapping(this, outputShape, Encoding.DOUBLES).byRows(newFunction);
  }

  /**
   * A function applied, in parallel, to matrices of consecutive samples. It returns a new matrix
   * with a row for each sample, which the result keeps. It streams as {@link #map} does.
   */
  public Samples mapBlocks(Shape outputShape, UnaryOperator<DMatrixRMaj> function) {
    return new SampleMapping(this, outputShape, Encoding.DOUBLES).byProducts(function);
  }

  /**
   * As {@link #mapBlocks(Shape, UnaryOperator)}, for a function that needs the samples' numbers, as
   * a seeded draw does. Even a few large samples are shared among the threads.
   */
  public Samples mapBlocks(Shape outputShape, BlockFunction function) {
    return new SampleMapping(this, outputShape, Encoding.DOUBLES).byBlocks(function);
  }

  /**
   * A function applied to one batch after another, each in memory. This makes a computation of many
   * steps stream as {@link #map} does, with its intermediate results the size of a batch.
   */
  public Samples mapBatches(Shape outputShape, BatchFunction function) {
    return new SampleMapping(this, outputShape, Encoding.DOUBLES).byBatches(function);
  }

  /** Hands over all samples in order, in batches that fit in memory. */
  public void forEachBatch(BatchConsumer consumer) {
    if (storage instanceof Blocks) {
      consumer.accept(0, this);
    } else {
      forEachBatch(Batches.rows(this), consumer);
    }
  }

  /** Hands over all samples in order, {@code size} at a time. */
  public void forEachBatch(int size, BatchConsumer consumer) {
    Batches.forEach(this, Require.atLeast("size", size, 1), consumer);
  }

  /** Opens one pass through the samples, for work that reads several sets in step. */
  public SampleReader reader() {
    return new Batches(
        this,
        storage instanceof Streamed streamed ? streamed.source().apply(streamed.first()) : null);
  }

  /** The same samples in memory. */
  public Samples load() {
    return Memory.guard(
        () -> "loading " + this, "leave them streamed, or take a slice", () -> with(blocks()));
  }

  Blocks blocks() {
    return storage instanceof Blocks blocks ? blocks : Batches.collect(this);
  }

  Samples with(Storage other) {
    return new Samples(other, shape, labels);
  }

  Samples with(Labels other) {
    return new Samples(storage, shape, other);
  }

  Labels labels() {
    return labels;
  }

  /** Refuses other samples, naming both sets, unless there is one for each of these. */
  void requirePaired(String name, Samples other, String otherName) {
    shape.extent().requirePaired(name, count(), other.shape.extent(), otherName, other.count());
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
}
