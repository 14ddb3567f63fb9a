package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import org.ejml.data.DMatrixRMaj;

/** Training samples in ever new order, each time with fresh noise. */
final class Batches {
  /** What a network starts from, and what it should reach, for the same samples. */
  record Batch(DMatrixRMaj starts, DMatrixRMaj truth) {
    int count() {
      return truth.numRows;
    }

    Batch slice(int from, int to) {
      return new Batch(Matrices.rows(starts, from, to), Matrices.rows(truth, from, to));
    }
  }

  private static final int MAX_CHUNK = 256;

  private final Samples samples;
  private final BiFunction<Samples, Long, Batch> observe;
  private final int size;
  private final SplittableRandom random;
  private int[] order = new int[0];
  private int taken;
  private Batch chunk;
  private int used;

  Batches(
      Samples samples,
      BiFunction<Samples, Long, Batch> observe,
      int size,
      SplittableRandom random) {
    this.samples = samples;
    this.observe = observe;
    this.size = size;
    this.random = random;
    chunk = nextChunk();
  }

  Batch next() {
    if (used == chunk.count()) {
      chunk = nextChunk();
      used = 0;
    }
    used += size;
    return chunk.slice(used - size, used);
  }

  private Batch nextChunk() {
    int wanted = Math.min(MAX_CHUNK, Network.CHUNK_VALUES / samples.shape().size());
    int[] indices = new int[size * Math.max(1, wanted / size)];
    for (int i = 0; i < indices.length; i++) {
      if (taken == order.length) {
        order = Seeds.TRAINING.permutation(samples.count(), random.nextLong());
        taken = 0;
      }
      indices[i] = order[taken++];
    }
    return observe.apply(samples.select(indices), random.nextLong());
  }
}
