package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Samples in memory. They lie in many arrays, so there can be more than 2³¹ values. */
final class Blocks implements Storage {
  private final Block[] blocks;
  private final int[] starts;
  private final Encoding encoding;
  private final boolean masked;

  Blocks(List<Block> parts) {
    blocks = parts.stream().filter(block -> block.count() > 0).toArray(Block[]::new);
    starts = new int[blocks.length + 1];
    Encoding common = blocks.length == 0 ? Encoding.DOUBLES : blocks[0].encoding();
    for (int i = 0; i < blocks.length; i++) {
      starts[i + 1] = Math.addExact(starts[i], blocks[i].count());
      common = blocks[i].encoding() == common ? common : Encoding.DOUBLES;
    }
    encoding = common;
    masked = parts.stream().anyMatch(Block::masked);
  }

  /** Refuses samples that would not fit in the heap. */
  static void requireRoom(int count, int size, Encoding encoding) {
    Memory.require(
        (double) count * size * encoding.bytes(),
        () -> "holding " + count + " × " + size + " values",
        "take fewer samples");
  }

  /** Whether there may be a NaN among the values. */
  boolean masked() {
    return masked;
  }

  /** Refuses a NaN among these samples, for work that cannot take it as a mask. */
  void requireNoNaN(int from, int to) {
    if (masked && slice(from, to).parts().stream().anyMatch(Block::hasNaN)) {
      throw NonFiniteValue.masked();
    }
  }

  List<Block> parts() {
    return Arrays.asList(blocks);
  }

  @Override
  public int count() {
    return starts[blocks.length];
  }

  @Override
  public Encoding encoding() {
    return encoding;
  }

  @Override
  public Scale.Unit unit() {
    // Pixels of 8 and of 16 bits have no encoding in common, but do have a unit.
    return blocks.length > 0
            && Arrays.stream(blocks).allMatch(block -> block.encoding().divisor() > 1)
        ? Scale.Unit.PIXELS
        : encoding.unit();
  }

  @Override
  public Blocks slice(int from, int to) {
    List<Block> parts = new ArrayList<>();
    for (int b = blockOf(from); b < blocks.length && starts[b] < to; b++) {
      parts.add(
          blocks[b].slice(
              Math.max(from, starts[b]) - starts[b], Math.min(to, starts[b + 1]) - starts[b]));
    }
    return new Blocks(parts);
  }

  @Override
  public Blocks unscaled() {
    return new Blocks(Arrays.stream(blocks).map(Block::unscaled).toList());
  }

  /** All values as one sample, which shares their array if they lie in one. */
  Block asOneSample(int size) {
    if (blocks.length == 1) {
      return new Block(blocks[0].array(), encoding, blocks[0].offset(), 1, size, masked);
    }
    requireRoom(1, size, encoding);
    Object array = Block.allocate(encoding, size);
    copy(0, count(), array, 0);
    return new Block(array, encoding, 0, 1, size, masked);
  }

  /** Copies values to a {@code double[]}, or stored numbers to an array of their own type. */
  void copy(int from, int to, Object target, int offset) {
    for (int b = blockOf(from), row = from; row < to; b++) {
      int rows = Math.min(to, starts[b + 1]) - row;
      int at = offset + (row - from) * blocks[b].size();
      if (target instanceof double[] values) {
        blocks[b].copyValues(
            (row - starts[b]) * blocks[b].size(), rows * blocks[b].size(), values, at);
      } else {
        blocks[b].copyStored(row - starts[b], rows, target, at);
      }
      row += rows;
    }
  }

  /** Copies {@code length} values of one sample, from position {@code from}. */
  void copyPart(int row, int from, int length, double[] target, int offset) {
    int b = blockOf(row);
    blocks[b].copyValues((row - starts[b]) * blocks[b].size() + from, length, target, offset);
  }

  private int blockOf(int row) {
    int found = Arrays.binarySearch(starts, row);
    return found >= 0 ? found : -found - 2;
  }
}
