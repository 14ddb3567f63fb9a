package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.bayesrisk.baseline.LeastSquares;
import io.github.bayesrisk.baseline.NeumannSeries;
import io.github.bayesrisk.baseline.RichardsonLucy;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.mixture.MixturePrior;
import io.github.bayesrisk.restore.Restoration;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever gives one result for each sample takes more samples than memory, with no loop. */
class StreamingTest {
  private static final Samples FEW = Phantoms.generate(60, 8, 8, 1);

  /** As doubles these would take 9 GB. They share one small array. */
  private static final Samples MANY =
      Samples.concat(
          Collections.nCopies(
              3000, FEW.select(IntStream.range(0, 6000).map(i -> i % 60).toArray())));

  static Stream<Named<Estimator>> calls() {
    ForwardOperator blur = GaussianBlur.of(FEW.shape(), 3, 0.5);
    ForwardOperator rays = Tomography.parallelBeam(FEW.shape(), 6);
    Noise noise = Noise.white(0.05);
    Posterior posterior = BayesRisk.inverse(Moments.of(FEW), blur, noise).posterior();
    return Stream.of(
        named("an operator", rays::apply),
        named("a matrix", CompressedSensing.of(FEW.shape(), 40, 1)::apply),
        named("white noise", x -> noise.addTo(x, 1)),
        named("photon noise", x -> Noise.poissonGaussian(0.01, 0.01).addTo(x, 1)),
        named("correlated noise", x -> Noise.correlated(CommonOps_DDRM.identity(64)).addTo(x, 1)),
        named("noise alone", x -> noise.sample(x.count(), x.shape(), 1)),
        named("a map", BayesRisk.inverse(Moments.of(FEW), blur, noise).optimalMap(9)),
        named("a posterior", posterior),
        named("its error bars", posterior::errorBars),
        named("its draws", y -> posterior.sample(y, 1)),
        named("a mixture", MixturePrior.fit(FEW, 2, 1).estimator(blur, noise)),
        named("least squares", LeastSquares.of(blur)),
        named("Tikhonov", x -> Tikhonov.of(rays, 0.1).apply(rays.apply(x))),
        // With this lambda each answer is a constant, which takes no iterations.
        named("total variation", TotalVariation.of(blur, 1e3)),
        named("Richardson-Lucy", RichardsonLucy.of(blur, 2)),
        named("restoration", Restoration.of(blur, noise)),
        named("a Neumann series", NeumannSeries.of(blur, 0.1, 3)));
  }

  @Timeout(60) // A call that does not stream would run for hours.
  @ParameterizedTest
  @MethodSource("calls")
  void theResultStreamsAndHasTheValuesOfOneInMemory(Estimator call) {
    Samples streamed = call.apply(MANY);
    assertThat(streamed.count()).isEqualTo(MANY.count());
    assertClose(streamed.slice(57, 60).toMatrix(), call.apply(FEW).slice(57, 60).toMatrix(), 1e-9);
  }
}
