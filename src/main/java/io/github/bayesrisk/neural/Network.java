package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;

/**
 * A network as a function of its weights: its estimates, and its training loss. It lives as long as
 * the scope that it is made in.
 */
final class Network {
  /** How many values of a signal are prepared at once. Dense maps need many samples to be fast. */
  static final int CHUNK_VALUES = 1 << 20;

  /** The features of this many values take a few megabytes. */
  private static final int SHARD_VALUES = 1 << 15;

  /** A squared error below this share of the closed form's gains a sample no more weight. */
  private static final double SMALL_ERROR = 0.25;

  private final NetworkLayout layout;
  private final Physics physics;
  private final Physics.Maps maps;
  private final Layers layers;
  private final boolean isOfVersion1;

  Network(NetworkLayout layout, Physics physics) {
    this(layout, physics, torch.ScalarType.Float);
  }

  Network(NetworkLayout layout, Physics physics, torch.ScalarType type) {
    this.layout = layout;
    this.physics = physics;
    isOfVersion1 = physics.problem().kind() == NetworkProblem.Kind.INVERSE_OF_VERSION_1;
    maps = physics.maps(layout.architecture(), type);
    layers =
        new Layers(
            layout,
            new FoldedImages(physics.shape(), new Lazy<>(physics::window)::get, !isOfVersion1));
  }

  NetworkLayout layout() {
    return layout;
  }

  Physics physics() {
    return physics;
  }

  /** The samples that one core takes at once, so that their features stay near its cache. */
  int shardSize() {
    Shape shape = physics.shape();
    if (layout.regulariser() == Regulariser.PERCEPTRON) {
      return Math.max(1, Math.min(64, CHUNK_VALUES / shape.size()));
    }
    Window window = layers.images().window().get();
    int size = window.height() * window.width() * shape.channels();
    // Around a hole each sample teaches little, so a step takes more of them.
    return Math.max(1, Math.min(size < shape.size() ? 16 : 8, SHARD_VALUES / size));
  }

  Tensor estimate(Weights weights, Tape tape, Tensor start) {
    var unrolling =
        new Unrolling(layout.blocks(), maps, tape, (block, x) -> regulariser(weights, block, x));
    return switch (layout.architecture()) {
      case NEUMANN -> unrolling.neumann(start, eta(weights));
      case PRECONDITIONED_NEUMANN ->
          isOfVersion1 ? unrolling.seriesOfVersion1(start, false) : unrolling.preconditioned(start);
      case NEUMANN_FROM_OPTIMUM ->
          isOfVersion1
              ? unrolling.seriesOfVersion1(start, true)
              : fromOptimum(weights, tape, start, layout.blocks());
      case GRADIENT_DESCENT, TNRD -> unrolling.gradientDescent(start, eta(weights));
      case MODL -> unrolling.modl(start);
      case RESIDUAL_AUTOENCODER -> unrolling.residual(start);
      case GENERATIVE_PRIOR -> generativePrior(weights).estimate(start);
    };
  }

  /**
   * Each block adds to a correction, in units of the closed form's error, and then takes out the
   * part that would change F·x. It hands its features on, so that no block starts afresh.
   */
  private Tensor fromOptimum(Weights weights, Tape tape, Tensor optimum, int blocks) {
    Tensor correction = torch.zeros_like(optimum);
    List<Tensor> inputs = List.of(optimum);
    Tensor features = null;
    for (int k = 0; k < blocks; k++) {
      Weights own = weights.within("block" + k);
      features = tape.cut(layers.features(own, inputs, features));
      Tensor proposed = tape.cut(correction.add(layers.output(own, features)));
      Tensor resolved = proposed.sub(maps.unresolved().apply(tape, proposed));
      // Noisy data may be overruled, so the share that is taken out is learned, starting from all.
      correction =
          tape.cut(proposed.sub(resolved.mul(own.get("share", 1, 1, 0).add(new Scalar(1)))));
      inputs = List.of(correction, resolved);
    }
    return optimum.addcmul(correction, startError(weights));
  }

  Tensor loss(Weights weights, Tape tape, Tensor start, Tensor truth, long seed) {
    if (layout.architecture() == Architecture.GENERATIVE_PRIOR) {
      return generativePrior(weights).loss(truth, seed);
    }
    Tensor estimate = estimate(weights, tape, start);
    if (layout.architecture() != Architecture.NEUMANN_FROM_OPTIMUM) {
      return torch.mse_loss(estimate, truth);
    }
    // The closed form's errors differ a hundredfold between samples. As in the PSNR, a logarithm
    // keeps the worst few from being all that is learned from.
    Tensor errors = estimate.sub(truth).div(startError(weights)).square().mean(1);
    return errors.div(new Scalar(SMALL_ERROR)).log1p().mean();
  }

  Tensor regulariser(Weights weights, int block, Tensor rows) {
    if (layout.architecture() == Architecture.NEUMANN_FROM_OPTIMUM && !isOfVersion1) {
      return rows.sub(fromOptimum(weights, new Tape(), rows, 1));
    }
    boolean shared =
        layout.architecture() != Architecture.TNRD
            && layout.architecture() != Architecture.RESIDUAL_AUTOENCODER;
    return layers.regulariser(shared ? weights : weights.within("block" + block), rows);
  }

  private GenerativePrior generativePrior(Weights weights) {
    return new GenerativePrior(layers, maps, physics.shape().size(), weights);
  }

  private static Tensor eta(Weights weights) {
    return weights.get("log_step", 1, 1, 0).exp();
  }

  private static Tensor startError(Weights weights) {
    return weights.get(FixedWeights.START_ERROR, 1, 1, 0);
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
    Tensors.requireRoom(
        layout.valuesToApply(physics.shape()) * Math.min(rows.numRows, size * Parallel.WORKERS),
        "applying this network");
    return Tensors.byShards(rows, size, function);
  }
}
