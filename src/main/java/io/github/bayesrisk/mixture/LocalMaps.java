package io.github.bayesrisk.mixture;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.local.Fitting;
import io.github.bayesrisk.internal.local.LocalModel;
import io.github.bayesrisk.internal.support.Memory;
import java.util.function.Supplier;

/**
 * An optimal affine map for each kind of neighbourhood, for signals, images and volumes. One
 * Gaussian cannot tell an edge from a wall, so this sorts patches into a few hundred learned
 * classes, and gives each the map from a patch's surroundings to its error that has the least risk.
 * A few such stages follow one another. The nearest published method is Romano, Isidoro and
 * Milanfar's RAISR.
 *
 * <pre>{@code
 * LocalMaps maps = LocalMaps.fromPairs(noisy, clean);
 * Samples restored = maps.apply(photo);    // of any size
 * Samples bars = maps.errorBars(photo);    // wide at edges, narrow on walls
 * }</pre>
 *
 * <p>The shrinkage, the number of stages and the error bars all come from examples that were held
 * out, and a stage that does not gain on those is not taken. Identical examples, and those of one
 * {@linkplain Samples#withGroups group}, are held out together. Of a single example, parts are.
 *
 * <p>A fit keeps at most 2²⁴ values of the examples, spread evenly over them, or fewer in a heap
 * under 1.6 GB. Each stage is one pass over those. Applying the maps takes one to two thousand
 * multiplications for each value and stage, in tiles, and 20 bytes for each value of a sample.
 */
public final class LocalMaps implements Posterior {
  private final LocalModel model;

  private LocalMaps(LocalModel model) {
    this.model = model;
  }

  /**
   * Recovering x from y = F·x + ε, given clean examples. It simulates their observations, and
   * refines the posterior of {@link BayesRisk#inverse(Samples, ForwardOperator, Noise)}. Each stage
   * also takes a step toward agreeing with the observation, so F may be any operator.
   *
   * @param examples of x, of the operator's size or another
   * @param operator F
   * @param noise ε
   * @return maps for observations of the operator's output shape
   * @throws IllegalArgumentException if the examples' axes, channels or scale do not suit the
   *     operator or the noise, or none of them can be held out
   */
  public static LocalMaps inverse(Samples examples, ForwardOperator operator, Noise noise) {
    return fit(examples, () -> Fitting.inverse(examples, operator, noise));
  }

  /**
   * Predicting targets from inputs that show the same things in the same places, with no model of
   * how they differ: short and long exposures, say, or coarse and fine scans.
   *
   * @param inputs with any channels, in any units
   * @param targets one for each input, and a whole multiple of its length along each axis
   * @return maps for inputs of any size
   * @throws IllegalArgumentException if the two do not pair up in that way
   */
  public static LocalMaps fromPairs(Samples inputs, Samples targets) {
    return fit(targets, () -> Fitting.fromPairs(inputs, targets));
  }

  /**
   * Improves any estimator where that is possible, and gives it calibrated error bars. The maps
   * read the observation too, if it lies on the target's pixels.
   *
   * @param start such as a network, total variation or a {@code Restoration}
   * @param observed observations that the start was not trained on, or the bars will be too narrow
   * @param truth the signal behind each
   * @return maps for whatever the start takes
   * @throws IllegalArgumentException unless the start gives one estimate like each true sample
   */
  public static LocalMaps refining(Estimator start, Samples observed, Samples truth) {
    return fit(truth, () -> Fitting.refining(start, observed, truth));
  }

  private static LocalMaps fit(Samples examples, Supplier<LocalModel> fit) {
    return new LocalMaps(
        Memory.guard(() -> "a fit of local maps to " + examples, "use smaller examples", fit));
  }

  /** How many stages gained on held-out examples. With 0, the estimates are those of the start. */
  public int stages() {
    return model.cascade().stages();
  }

  @Override
  public Samples apply(Samples observations) {
    return guarded(observations, () -> model.apply(observations));
  }

  @Override
  public Samples errorBars(Samples observations) {
    return guarded(observations, () -> model.errorBars(observations));
  }

  @Override
  public Samples errorBars(Samples observations, ForwardOperator quantities) {
    return guarded(observations, () -> model.errorBars(observations, quantities));
  }

  @Override
  public Samples sample(Samples observations, long seed) {
    return guarded(observations, () -> model.sample(observations, seed));
  }

  private static Samples guarded(Samples observations, Supplier<Samples> work) {
    return Memory.guard(
        () -> "applying local maps to " + observations, "work on smaller samples", work);
  }

  @Override
  public String toString() {
    return model.toString();
  }
}
