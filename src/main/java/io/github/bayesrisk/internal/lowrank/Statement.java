package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.Measurement;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * What a problem asks: estimate one projection of a signal from another projection plus noise.
 * Inverse, denoising, autoencoding, forward and paired problems differ only in these parts.
 *
 * @param noise on the input. Photon noise has been fixed at the mean input
 * @param noiseGrowth the share by which that noise's variance grows, for each unit by which the
 *     mean value of one input exceeds that of all
 * @param targetNoise on the target, which adds to every risk and changes no map
 * @param ridge the penalty on ‖A‖², which acts as noise on the input but is no error
 * @param centred whether the map has a bias, so that covariances replace second moments
 */
public record Statement(
    String name,
    SignalMoments moments,
    Projection input,
    Noise noise,
    double noiseGrowth,
    Projection target,
    Noise targetNoise,
    double ridge,
    boolean centred) {
  /** The linear problem of these parts. It refuses noise of another size or scale. */
  public static Statement of(
      String name,
      SignalMoments moments,
      Projection input,
      Noise noise,
      Projection target,
      Noise targetNoise) {
    return new Statement(
        name,
        moments,
        input,
        on(input, noise, moments),
        growth(input, noise, moments),
        target,
        on(target, targetNoise, moments),
        0,
        false);
  }

  /** Recovering x from F·x + ε, for moments that {@code source} describes. */
  public static Statement inverse(
      String source, SignalMoments moments, ForwardOperator operator, Noise noise) {
    return of(
        inverseName(source, operator, noise),
        moments,
        Projection.through(operator, moments),
        noise,
        signalOf(moments, operator),
        Noise.none());
  }

  public static String inverseName(String source, ForwardOperator operator, Noise noise) {
    return (operator.isIdentity() ? "denoising problem (" : "inverse problem (" + operator + "; ")
        + noise
        + "; "
        + source
        + ")";
  }

  /** The signal as an operator takes it. It refuses moments of another shape. */
  public static Projection signalOf(SignalMoments moments, ForwardOperator operator) {
    Shape shape = moments.shape();
    Expect.shape(operator.inputShape(), "the moments' samples", shape, moments.count());
    return Projection.whole(shape.isFlat() ? operator.inputShape() : shape, moments);
  }

  private static Noise on(Projection side, Noise noise, SignalMoments moments) {
    Supplier<double[]> mean = () -> side.apply(Matrices.rowView(moments.mean().value())).data;
    Noise fixed = noise.followsSignal() ? noise.atMean(mean.get()) : noise;
    double sigma = fixed.covarianceOn(side.shape()).rootMeanVariance();
    // Pixels are refused only noise stronger than white, so the mean is seldom needed.
    if (sigma > 1) {
      Expect.noise(
          new Scale(side.unit(), Vectors.norm(mean.get()) / Math.sqrt(side.size())), sigma);
    }
    return fixed;
  }

  private static double growth(Projection side, Noise noise, SignalMoments moments) {
    if (!noise.followsSignal()) {
      return 0;
    }
    double[] mean = side.apply(Matrices.rowView(moments.mean().value())).data;
    double step = Math.sqrt(moments.totalVariance() / moments.shape().size());
    double before = noise.atMean(mean).covarianceOn(side.shape()).rootMeanVariance();
    double after =
        noise
            .atMean(Vectors.of(mean.length, j -> mean[j] + step))
            .covarianceOn(side.shape())
            .rootMeanVariance();
    return before > 0 && step > 0 ? (Math.pow(after / before, 2) - 1) / step : 0;
  }

  /** For maps with a bias. */
  public Statement affine() {
    return new Statement(
        name, moments, input, noise, noiseGrowth, target, targetNoise, ridge, true);
  }

  /** With a penalty, for inputs that have no noise. */
  public Statement withRidge(double newRidge) {
    String newName = name + " with ridge " + newRidge;
    return new Statement(
        newName, moments, input, noise, noiseGrowth, target, targetNoise, newRidge, centred);
  }

  /** For pairs: with the inputs, the targets or both in units of their standard deviations. */
  public Statement standardised(boolean inputs, boolean targets) {
    return new Statement(
        inputs || targets ? "standardised " + name : name,
        moments,
        inputs ? input.standardised(moments) : input,
        noise,
        noiseGrowth,
        targets ? target.standardised(moments) : target,
        targetNoise,
        ridge,
        centred);
  }

  /** A map between the solvers' units, as a map between the user's. */
  public AffineMap restore(AffineMap map) {
    return converted(map, input::standardise, target::restore);
  }

  /**
   * Undoes {@link #restore}, for any map. It puts named columns in order, and refuses other shapes.
   */
  public AffineMap standardise(AffineMap map) {
    AffineMap aligned = map.alignedTo(input.names(), target.names());
    Expect.shape(input.shape(), "the map's input", aligned.inputShape());
    Expect.shape(target.shape(), "the map's output", aligned.outputShape());
    return converted(aligned, input::restore, target::standardise);
  }

  private AffineMap converted(
      AffineMap map, UnaryOperator<DMatrixRMaj> ofEncoder, UnaryOperator<DMatrixRMaj> ofOutputs) {
    return input.gains().length + target.gains().length == 0
        ? map
        : map.withColumns(ofEncoder, ofOutputs);
  }

  /** The same question about other moments. */
  public Statement withMoments(String newName, SignalMoments newMoments) {
    return new Statement(
        newName, newMoments, input, noise, noiseGrowth, target, targetNoise, ridge, centred);
  }

  /** What is added to the input's second moment. */
  public NoiseCovariance noiseAndRidge() {
    return (ridge > 0 ? Noise.white(Math.sqrt(ridge)) : noise).covarianceOn(input.shape());
  }

  /** Whether the input has neither noise nor a ridge. */
  public boolean isNoiseless() {
    return noiseAndRidge().rootMeanVariance() == 0;
  }

  /** F and the noise, for a problem that is not one of pairs. */
  public Measurement measurement() {
    ForwardOperator operator = input.operator();
    return new Measurement(
        operator != null ? operator : Identity.of(input.shape()), noiseAndRidge());
  }

  /** Inputs and their targets, measured from the centre, for a Gaussian signal with the moments. */
  public List<DMatrixRMaj> drawInputsAndTargets(Draws draws) {
    DMatrixRMaj signals = draws.addTo(draws.fromRoot(moments.explicit().root(centred)), implicit());
    DMatrixRMaj targets = draws.independent(unexplained());
    CommonOps_DDRM.addEquals(targets, target.apply(signals));
    return List.of(draws.addTo(input.apply(signals), noiseAndRidge()::colour), targets);
  }

  /** The roots of squared errors, in the user's units. */
  public double[] errorBars(double[] squaredErrors) {
    return target.restore(Matrices.rowView(Arrays.stream(squaredErrors).map(Math::sqrt).toArray()))
        .data;
  }

  /** The smaller of the input's size and the target's. */
  public int maximumRank() {
    return Math.min(input.size(), target.size());
  }

  /** The part of the signal's covariance that is not explicit. */
  public StructuredCovariance implicit() {
    return input.isPart() ? StructuredCovariance.NONE : moments.implicit();
  }

  /** For pairs, the variance of each target that no linear map of the inputs explains. */
  public double[] unexplained() {
    double[] omitted = moments.omitted();
    return input.isPart() && omitted.length > 0
        ? target.standardise(target.apply(Matrices.rowView(omitted))).data
        : new double[target.size()];
  }

  /** The variance of the noise on each target. */
  public double[] targetVariances() {
    return targetNoise.covarianceOn(target.shape()).variances();
  }

  /** The point that signals are measured from: their mean if there is a bias, and otherwise 0. */
  public double[] centre() {
    return centred ? moments.mean().value() : new double[moments.shape().size()];
  }

  /** A projection of the {@link #centre}. */
  public double[] centreOf(Projection side) {
    return centred ? side.apply(Matrices.rowView(centre())).data : new double[side.size()];
  }

  /** The unit of the inputs, and roughly their size. */
  Scale inputScale() {
    int size = input.size();
    double[] mean = input.restore(input.apply(Matrices.rowView(moments.mean().value()))).data;
    double variance =
        input.isPart()
            ? Vectors.sum(Arrays.copyOf(moments.variances(), size)) / size
            : moments.totalVariance() / moments.shape().size();
    double sigma = noise.covarianceOn(input.shape()).rootMeanVariance();
    return new Scale(
        input.unit(), Math.sqrt(Vectors.dot(mean, mean) / size + variance + sigma * sigma));
  }

  @Override
  public String toString() {
    return (centred ? "affine " : "linear ") + name;
  }
}
