package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.function.UnaryOperator;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;

/** A network as a function of its weights: its estimates, and its training loss. */
record Network(NetworkLayout layout, Physics physics) {
  /** How many values of a signal are prepared at once. Dense maps need many samples to be fast. */
  static final int CHUNK_VALUES = 1 << 20;

  private static final int SHARD_VALUES = 1 << 15;

  /** The samples that one core takes at once, so that their features stay near its cache. */
  int shardSize() {
    int size = physics.shape().size();
    return layout.regulariser() == Regulariser.PERCEPTRON
        ? Math.max(1, Math.min(64, CHUNK_VALUES / size))
        : Math.max(1, Math.min(8, SHARD_VALUES / size));
  }

  Tensor estimate(Weights weights, Tape tape, Tensor start) {
    var unrolling =
        new Unrolling(layout.blocks(), physics, tape, (block, x) -> regulariser(weights, block, x));
    return switch (layout.architecture()) {
      case NEUMANN -> unrolling.neumann(start, eta(weights));
      case PRECONDITIONED_NEUMANN -> unrolling.preconditioned(start);
      case NEUMANN_FROM_OPTIMUM -> unrolling.fromOptimum(start);
      case GRADIENT_DESCENT, TNRD -> unrolling.gradientDescent(start, eta(weights));
      case MODL -> unrolling.modl(start);
      case RESIDUAL_AUTOENCODER -> unrolling.residual(start);
      case GENERATIVE_PRIOR -> new GenerativePrior(layout, physics, weights).estimate(start);
    };
  }

  Tensor loss(Weights weights, Tape tape, Tensor start, Tensor truth, long seed) {
    return layout.architecture() == Architecture.GENERATIVE_PRIOR
        ? new GenerativePrior(layout, physics, weights).loss(truth, seed)
        : torch.mse_loss(estimate(weights, tape, start), truth);
  }

  Tensor regulariser(Weights weights, int block, Tensor rows) {
    boolean shared =
        layout.architecture() != Architecture.TNRD
            && layout.architecture() != Architecture.RESIDUAL_AUTOENCODER;
    return Layers.regulariser(
        layout, physics.shape(), shared ? weights : weights.within("block" + block), rows);
  }

  private static Tensor eta(Weights weights) {
    return weights.get("log_step", 1, 1, 0).exp();
  }

  DMatrixRMaj start(Samples observations) {
    return physics.start(layout.architecture(), observations);
  }

  DMatrixRMaj estimates(Weights weights, DMatrixRMaj starts) {
    return byShards(starts, shard -> estimate(weights, new Tape(), shard));
  }

  /** A function of rows that keeps their length, applied on all cores. */
  DMatrixRMaj byShards(DMatrixRMaj rows, UnaryOperator<Tensor> function) {
    // With no features to keep for a gradient, more small samples fit, and each call costs a fixed
    // time.
    int size =
        Math.max(
            shardSize(), Math.min(Parallel.parts(rows.numRows, 8), SHARD_VALUES / rows.numCols));
    DMatrixRMaj[] results = new DMatrixRMaj[Parallel.parts(rows.numRows, size)];
    Tensors.requireRoom(
        layout.activations(physics.shape()) * size * Math.min(results.length, Parallel.WORKERS),
        "applying this network");
    Tensors.inParallel(
        results.length,
        i -> {
          DMatrixRMaj shard = Matrices.rows(rows, i * size, Math.min(rows.numRows, (i + 1) * size));
          results[i] = Tensors.toMatrix(function.apply(Tensors.of(shard)));
        });
    return Matrices.stack(results);
  }
}
