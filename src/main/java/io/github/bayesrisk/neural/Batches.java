package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Training samples in ever new order, each time with fresh noise. */
final class Batches {
  /** What a network starts from, and what it should reach, for the same samples. */
  record Batch(DMatrixRMaj starts, DMatrixRMaj truth) {
    int count() {
      return truth.numRows;
    }

    /** The root-mean-square error of the starts. */
    double startError() {
      return Math.sqrt(error(starts.copy()));
    }

    /** The mean squared error of a value of estimates, which it overwrites. */
    double error(DMatrixRMaj estimates) {
      CommonOps_DDRM.subtractEquals(estimates, truth);
      return Matrices.squaredNorm(estimates) / estimates.getNumElements();
    }

    Batch slice(int from, int to) {
      return new Batch(Matrices.rows(starts, from, to), Matrices.rows(truth, from, to));
    }
  }

  /** Matrix products need about this many rows to run at full speed. */
  private static final int MAX_CHUNK = 256;

  private final TrainingData data;
  private final int size;
  private final SplittableRandom random;
  private int[] order = new int[0];
  private int taken;
  private Batch chunk;
  private int used;

  Batches(TrainingData data, int size, SplittableRandom random) {
    this.data = data;
    this.size = size;
    this.random = random;
    chunk = nextChunk();
  }

  /** Many batches together, which {@link #next} goes on to hand out. */
  Batch ahead() {
    return chunk;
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
    int wanted = Math.min(MAX_CHUNK, Network.CHUNK_VALUES / data.shape().size());
    int[] indices = new int[size * Math.max(1, wanted / size)];
    for (int i = 0; i < indices.length; i++) {
      if (taken == order.length) {
        order = Seeds.TRAINING.permutation(data.count(), random.nextLong());
        taken = 0;
      }
      indices[i] = order[taken++];
    }
    return data.draw(indices, random.nextLong());
  }
}
