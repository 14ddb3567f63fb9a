package io.github.bayesrisk.neural;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.network.NetworkContent;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.NonFiniteValue;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import io.github.bayesrisk.restore.Denoiser;
import io.github.bayesrisk.restore.Restoration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * A network with its learned weights. It holds no native memory between calls, so there is nothing
 * to close. It computes in single precision, and on large images in tiles.
 */
public final class TrainedNetwork implements Estimator, Denoiser {

  /** White noise passes this many sigmas once in two million values. */
  private static final double LARGEST_NOISE = 5;

  private final NetworkContent content;
  private final NetworkLayout layout;
  private final Lazy<Physics> physics;

  private TrainedNetwork(NetworkContent content) {
    this(content, () -> new Physics(content.problem()));
  }

  /** With the physics from training, in which F is factored already. */
  TrainedNetwork(NetworkContent content, Supplier<Physics> physics) {
    this.content = content;
    layout =
        new NetworkLayout(
            Architecture.valueOf(content.architecture()),
            Regulariser.valueOf(content.regulariser()),
            content.blocks(),
            content.width(),
            content.depth());
    this.physics = new Lazy<>(physics);
  }

  /** The architecture and its size. */
  public NetworkLayout layout() {
    return layout;
  }

  /** How many steps training took. */
  public long steps() {
    return content.steps();
  }

  /**
   * The mean squared error of a whole validation sample, in the problem that it was trained on. For
   * a denoiser the noise is in the middle of its range.
   */
  public double validationError() {
    return content.validationError();
  }

  /** How the network was made. */
  public String description() {
    return content.description();
  }

  /**
   * The same weights behind another operator, such as the same blur on an image of another size.
   * The further that is from the one in training, the worse the result. A network from the optimum
   * gets the closed form of the new problem, which at another size has the stationary prior.
   *
   * @param operator its input has the channels of the training samples, and for a perceptron their
   *     shape
   * @return the network, for the noise that it was trained on
   * @throws IllegalArgumentException if the input does not suit the network, or if that was given
   *     its start
   */
  public TrainedNetwork withOperator(ForwardOperator operator) {
    requireSuits("the operator's input", operator.inputShape());
    if (isDenoiser()) {
      throw Require.invalid(
          "the network is a denoiser, which takes any size as it is. Behind an operator, use"
              + " Restoration.of(operator, noise).withDenoiser(network)");
    }
    return Memory.guard(
        () -> "a network behind " + operator,
        "use a smaller image",
        () ->
            new TrainedNetwork(
                content.withProblem(
                    content.problem().withOperator(operator),
                    description() + ", now for " + operator)));
  }

  private void requireSuits(String name, Shape shape) {
    Shape own = content.problem().shape();
    if (layout.regulariser() == Regulariser.PERCEPTRON) {
      Expect.shape(own, name + " of a perceptron", shape);
    } else if (shape.channels() != own.channels() || !FoldedImages.haveSameKernels(shape, own)) {
      throw Require.invalid(
          "%s is %s, but must have the axes and channels of the training samples, which are %s",
          name, shape, own);
    }
  }

  /**
   * One estimate for each observation. A denoiser takes images of any size, and measures their
   * noise.
   *
   * @throws IllegalArgumentException if the observations do not fit the operator
   * @throws IllegalStateException if PyTorch is not on the class path
   */
  @Override
  public Samples apply(Samples observations) {
    if (isDenoiser()) {
      return Restoration.denoising().withDenoiser(this).apply(observations);
    }
    Expect.shape(content.problem().operator().outputShape(), "the observations", observations);
    return byChunks(
        physics.get(),
        observations,
        (network, weights, chunk) ->
            network.physics().restore(network.estimates(weights, network.start(chunk))));
  }

  /**
   * {@inheritDoc}
   *
   * <p>Only the ratio of the image's contrast to sigma matters, so both may be on any scale. A
   * network that trained on grey images takes each channel on its own.
   *
   * @throws IllegalArgumentException unless the network is from {@link NetworkTrainer#denoiser}
   */
  @Override
  public Samples denoise(Samples image, double sigma) {
    if (!isDenoiser()) {
      throw Require.invalid(
          "the network was trained for one operator and noise, and is no denoiser: train one with"
              + " NetworkTrainer.denoiser(shape, leastSigma, mostSigma)");
    }
    Require.positive("sigma", sigma);
    Shape own = content.problem().shape();
    Shape shape = image.shape();
    int planes = own.channels() == 1 ? shape.channels() : 1;
    Shape plane = planes > 1 ? Shape.of(shape.height(), shape.width()) : shape;
    requireSuits("the image", plane);
    var units = new Physics(NetworkProblem.ofDenoiser(plane, sigma));
    return image.mapBatches(
        shape,
        (first, batch) -> {
          DMatrixRMaj rows = regrouped(batch.toMatrix(), plane.size(), planes, plane.size());
          Samples noise = byChunks(units, Samples.wrap(rows, plane), TrainedNetwork::noiseIn);
          CommonOps_DDRM.subtractEquals(rows, noise.toMatrix());
          return Samples.wrap(regrouped(rows, planes, plane.size(), shape.size()), shape);
        });
  }

  /** Transposes each run of values as a matrix of these sides, and cuts the result into rows. */
  private static DMatrixRMaj regrouped(DMatrixRMaj values, int height, int width, int rowLength) {
    DMatrixRMaj result = Matrices.allocate(values.getNumElements() / rowLength, rowLength);
    for (int at = 0; at < result.data.length; at += height * width) {
      Matrices.transpose(values.data, result.data, at, height, width);
    }
    return result;
  }

  private static Samples noiseIn(Network network, Weights weights, Samples images) {
    DMatrixRMaj noise =
        network.byShards(
            centred(network.physics().standardise(images)),
            // At contrasts far above those in training, the network's output would grow with them.
            rows ->
                Tensors.clamp(
                    network.regulariser(weights, 0, rows), -LARGEST_NOISE, LARGEST_NOISE));
    return network.physics().restore(noise);
  }

  private static DMatrixRMaj centred(DMatrixRMaj rows) {
    double[] sums = CommonOps_DDRM.sumRows(rows, null).data;
    Arrays.setAll(rows.data, at -> rows.data[at] - sums[at / rows.numCols] / rows.numCols);
    return rows;
  }

  private boolean isDenoiser() {
    return content.problem().kind() == NetworkProblem.Kind.DENOISER;
  }

  /**
   * What the first block's R makes of each signal, in the signals' units. For the architectures
   * with a step η, it is R / ‖F‖².
   */
  public Samples applyRegulariser(Samples signals) {
    Shape shape = content.problem().shape();
    Expect.shape(shape, "the signals", signals);
    if (layout.architecture() == Architecture.GENERATIVE_PRIOR) {
      throw new UnsupportedOperationException("a generative prior has no regulariser");
    }
    return byChunks(
        physics.get(),
        signals,
        (network, weights, chunk) -> {
          DMatrixRMaj rows =
              network.byShards(
                  network.physics().standardise(chunk), x -> network.regulariser(weights, 0, x));
          CommonOps_DDRM.scale(content.problem().scale(), rows);
          return Samples.wrap(rows, shape);
        });
  }

  private interface ChunkFunction {
    Samples apply(Network network, Weights weights, Samples chunk);
  }

  private Samples byChunks(Physics given, Samples samples, ChunkFunction function) {
    PyTorch.require();
    return Memory.guard(
        () -> "applying a " + layout + " to " + samples,
        "use smaller images",
        () ->
            samples.mapBatches(
                given.shape(),
                (first, batch) ->
                    Steps.of(
                        "applying a network",
                        batch.count(),
                        steps -> inMemory(given, batch, function, steps))));
  }

  private Samples inMemory(Physics given, Samples samples, ChunkFunction function, Steps steps) {
    Shape shape = given.shape();
    List<Samples> results =
        new ArrayList<>(List.of(Samples.wrap(new DMatrixRMaj(0, shape.size()), shape)));
    Tensors.run(
        () -> {
          var network = new Network(layout, given);
          Weights weights = Weights.of(Weights.convert(content.weights(), Tensors::of));
          samples.forEachBatch(
              Math.max(2, Network.CHUNK_VALUES / shape.size()),
              (first, chunk) -> {
                try {
                  results.add(function.apply(network, weights, chunk));
                  steps.advance(chunk.count());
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
