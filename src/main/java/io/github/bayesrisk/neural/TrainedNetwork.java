package io.github.bayesrisk.neural;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A network with its learned weights. It holds no native memory between calls, so there is nothing
 * to close. It computes in single precision.
 */
public final class TrainedNetwork implements Estimator {
  /** All that a network consists of, for saving it. */
  public record Parts(
      NetworkLayout layout,
      NetworkProblem problem,
      Map<String, DMatrixRMaj> weights,
      long steps,
      double validationError,
      String description) {
    private Parts copy() {
      return new Parts(
          layout,
          problem.copy(),
          Weights.convert(weights, DMatrixRMaj::copy),
          steps,
          validationError,
          description);
    }

    @Override
    public String toString() {
      return "the parts of a " + layout;
    }
  }

  private final Parts parts;
  private final Lazy<Network> network;

  private TrainedNetwork(Parts parts) {
    this.parts = parts;
    network =
        new Lazy<>(
            () -> {
              PyTorch.require();
              return new Network(parts.layout(), new Physics(parts.problem()));
            });
  }

  /** The network that {@link #toParts} described. */
  public static TrainedNetwork fromParts(Parts parts) {
    return new TrainedNetwork(parts.copy());
  }

  /** A copy of all that the network consists of. */
  public Parts toParts() {
    return parts.copy();
  }

  /** The architecture and its size. */
  public NetworkLayout layout() {
    return parts.layout();
  }

  /** How many steps training took. */
  public long steps() {
    return parts.steps();
  }

  /** The mean squared error of a whole validation sample. */
  public double validationError() {
    return parts.validationError();
  }

  /** How the network was made. */
  public String description() {
    return parts.description();
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalStateException if PyTorch is not on the class path
   */
  @Override
  public Samples apply(Samples observations) {
    parts.problem().operator().outputShape().requireFits("the observations", observations);
    Network ready = network.get();
    return byChunks(
        observations,
        (weights, chunk) -> ready.physics().restore(ready.estimates(weights, ready.start(chunk))));
  }

  /**
   * What the first block's R makes of each signal, in the signals' units. For the architectures
   * with a step η, it is R / ‖F‖².
   */
  public Samples applyRegulariser(Samples signals) {
    Shape shape = parts.problem().operator().inputShape();
    shape.requireFits("the signals", signals);
    if (layout().architecture() == Architecture.GENERATIVE_PRIOR) {
      throw new UnsupportedOperationException("a generative prior has no regulariser");
    }
    Network ready = network.get();
    return byChunks(
        signals,
        (weights, chunk) -> {
          DMatrixRMaj rows =
              ready.byShards(
                  ready.physics().standardise(chunk), x -> ready.regulariser(weights, 0, x));
          CommonOps_DDRM.scale(parts.problem().scale(), rows);
          return Samples.wrap(rows, shape);
        });
  }

  private Samples byChunks(Samples samples, BiFunction<Weights, Samples, Samples> function) {
    Shape shape = parts.problem().operator().inputShape();
    return samples.mapBatches(shape, (first, batch) -> inMemory(batch, shape, function));
  }

  private Samples inMemory(
      Samples samples, Shape shape, BiFunction<Weights, Samples, Samples> function) {
    List<Samples> results =
        new ArrayList<>(List.of(Samples.wrap(new DMatrixRMaj(0, shape.size()), shape)));
    Tensors.run(
        () -> {
          Weights weights = Weights.of(Weights.convert(parts.weights(), Tensors::of));
          samples.forEachBatch(
              Math.max(2, Network.CHUNK_VALUES / shape.size()),
              (first, chunk) -> {
                try {
                  results.add(function.apply(weights, chunk));
                } catch (NonFiniteValue e) {
                  throw new IllegalArgumentException(
                      "the network overflows on these samples: give them in the units that it was"
                          + " trained in",
                      e);
                }
              });
        });
    return Samples.concat(results);
  }

  @Override
  public String toString() {
    return description();
  }
}
