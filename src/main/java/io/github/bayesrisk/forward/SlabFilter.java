package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.AxisFilter.Part;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.PerThread;
import io.github.bayesrisk.internal.support.Ranges;
import java.util.List;

/**
 * Runs one filter along each axis, for one caller at a time. It finishes a few positions of the
 * first axis, a slab, before it starts the next. So the steps between stay in cache, and no array
 * of the whole size is needed.
 */
final class SlabFilter {
  /** Two slabs of this many values fit in a second-level cache. */
  private static final int SLAB_VALUES = 1 << 14;

  private final class Scratch {
    final double[][] slabs = new double[rank - 1][slabSize];
    final double[][] chunks = AxisFilter.newScratch(size);
  }

  private final int size;
  private final int slabSize;
  private final int rank;
  private final PerThread<Scratch> scratch = new PerThread<>(Scratch::new);

  SlabFilter(Shape shape) {
    size = shape.size();
    rank = shape.spatialAxes().length;
    int slice = size / shape.spatialAxes()[0];
    slabSize = Math.min(size, slice * Math.max(1, SLAB_VALUES / slice));
  }

  void apply(List<AxisFilter> filters, double[] input, double[] output) {
    Ranges.forEach(
        Parallel.parts(size, slabSize),
        slabSize,
        (thread, first, end) -> {
          Scratch own = scratch.get(thread);
          for (int slab = first; slab < end; slab++) {
            filterSlab(filters, input, slab * slabSize, output, own);
          }
        });
  }

  private void filterSlab(
      List<AxisFilter> filters, double[] input, int from, double[] output, Scratch own) {
    int count = Math.min(slabSize, size - from);
    for (int axis = 0; axis < rank; axis++) {
      boolean last = axis == rank - 1;
      filters
          .get(axis)
          .apply(
              axis == 0 ? input : own.slabs[axis - 1],
              axis == 0 ? new Part(from, from + count, size) : Part.whole(count),
              last ? output : own.slabs[axis],
              last ? from : 0,
              own.chunks);
    }
  }
}
