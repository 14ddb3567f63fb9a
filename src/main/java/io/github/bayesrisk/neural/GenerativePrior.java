package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.support.Seeds;
import org.bytedeco.pytorch.Adam;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;

/** A variational autoencoder, and the search of its codes for the one that explains the data. */
final class GenerativePrior {
  private static final int CODE = 32;
  private static final int SEARCH_STEPS = 200;
  private static final double SEARCH_RATE = 0.2;

  /** The fixed standard deviation of a code's posterior, in units of the prior's. */
  private static final double CODE_NOISE = 0.1;

  /** Twice the variance that the decoder's errors are taken to have. */
  private static final double PRIOR_WEIGHT = 0.1;

  private final Layers layers;
  private final Physics.Maps maps;
  private final int size;
  private final Weights weights;

  GenerativePrior(Layers layers, Physics.Maps maps, int size, Weights weights) {
    this.layers = layers;
    this.maps = maps;
    this.size = size;
    this.weights = weights;
  }

  /** The negative evidence lower bound for each value, up to a scale and a constant. */
  Tensor loss(Tensor truth, long seed) {
    Tensor codes = encode(truth);
    Tensor draws =
        Tensors.of(
            Seeds.LATENT_CODES.gaussian((int) truth.size(0), CODE, seed), truth.scalar_type());
    Tensor decoded = generate(codes.add(draws, new Scalar(CODE_NOISE)));
    return torch
        .mse_loss(decoded, truth)
        .add(codes.square().sum(), new Scalar(PRIOR_WEIGHT / truth.numel()));
  }

  /** Adam treats each entry alone, so no sample's result depends on the others. */
  Tensor estimate(Tensor back) {
    Tensor codes = encode(back).detach().requires_grad_();
    var adam = new Adam(new TensorVector(codes));
    for (int step = 0; step < SEARCH_STEPS; step++) {
      double rate = SEARCH_RATE * (1 - (double) step / SEARCH_STEPS);
      Tensors.run(
          () -> {
            adam.zero_grad();
            Tensor x = generate(codes);
            // Half the gradient of ‖y − Fx‖² is FᵀF·x − Fᵀy.
            Tensor gradient = maps.normal().apply(new Tape(), x.detach()).sub(back);
            x.mul(gradient).sum().backward();
            Optimiser.step(adam, rate);
          });
    }
    return generate(codes);
  }

  private Tensor encode(Tensor rows) {
    return layers.perceptron(weights.within("encoder"), rows, CODE, 1);
  }

  private Tensor generate(Tensor codes) {
    return layers.perceptron(weights.within("decoder"), codes, size, 0);
  }
}
