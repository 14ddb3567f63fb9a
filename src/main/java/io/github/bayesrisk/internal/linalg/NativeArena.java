package io.github.bayesrisk.internal.linalg;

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
  private final List<Pointer> blocks = new ArrayList<>();

  /** Uninitialised doubles. */
  DoublePointer doubles(long count) {
    return new DoublePointer(track(Pointer.malloc(Double.BYTES * count), count)).capacity(count);
  }

  /** Doubles that are all zero. */
  DoublePointer zeros(long count) {
    return new DoublePointer(track(Pointer.calloc(count, Double.BYTES), count)).capacity(count);
  }

  /** Uninitialised floats. */
  FloatPointer floats(long count) {
    return new FloatPointer(track(Pointer.malloc(Float.BYTES * count), count)).capacity(count);
  }

  /** A copy of the first {@code count} values. */
  DoublePointer copyOf(double[] values, int count) {
    return doubles(count).put(values, 0, count);
  }

  private Pointer track(@Nullable Pointer block, long count) {
    if (block == null || block.isNull()) {
      throw new OutOfMemoryError("the system has no native memory for " + count + " more numbers");
    }
    blocks.add(block);
    return block;
  }

  @Override
  public void close() {
    blocks.forEach(Pointer::free);
    blocks.clear();
  }
}
