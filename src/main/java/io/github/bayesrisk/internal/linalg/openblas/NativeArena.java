package io.github.bayesrisk.internal.linalg.openblas;

import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Native memory that is freed on close. It comes from malloc directly: JavaCPP's own allocation
 * counts against the heap limit and waits for the garbage collector.
 */
final class NativeArena implements AutoCloseable {
  /** A cache line, and an AVX-512 vector: one that straddles two lines loads at half the rate. */
  private static final int ALIGNMENT = 64;

  private final List<Pointer> blocks = new ArrayList<>();

  /** Uninitialised doubles. */
  DoublePointer doubles(long count) {
    return doublesIn(Pointer.malloc(Double.BYTES * count + ALIGNMENT), count);
  }

  /** Doubles that are all zero. */
  DoublePointer zeros(long count) {
    return doublesIn(Pointer.calloc(Double.BYTES * count + ALIGNMENT, 1), count);
  }

  /** Uninitialised floats. */
  FloatPointer floats(long count) {
    Pointer block = Pointer.malloc(Float.BYTES * count + ALIGNMENT);
    return new FloatPointer(aligned(block, count)).capacity(count);
  }

  /** A copy of the first {@code count} values. */
  DoublePointer copyOf(double[] values, int count) {
    return doubles(count).put(values, 0, count);
  }

  private DoublePointer doublesIn(@Nullable Pointer block, long count) {
    return new DoublePointer(aligned(block, count)).capacity(count);
  }

  /** Notes a block to be freed, and returns its first aligned address. */
  private Pointer aligned(@Nullable Pointer block, long count) {
    if (block == null || block.isNull()) {
      throw new OutOfMemoryError("the system has no native memory for " + count + " more numbers");
    }
    blocks.add(block);
    return new At(block.address() + Math.floorMod(-block.address(), ALIGNMENT));
  }

  @Override
  public void close() {
    blocks.forEach(Pointer::free);
    blocks.clear();
  }

  private static final class At extends Pointer {
    At(long start) {
      address = start;
    }
  }
}
