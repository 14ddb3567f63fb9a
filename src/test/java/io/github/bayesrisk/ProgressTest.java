package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.baseline.LearnedEncoderDecoder;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Folds;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.graph.GraphTotalVariation;
import io.github.bayesrisk.mixture.MixturePrior;
import io.github.bayesrisk.restore.Restoration;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ProgressTest {
  private static final Samples IMAGES = Phantoms.generate(30, 8, 8, 1);
  private static final GaussianBlur BLUR = GaussianBlur.of(IMAGES.shape(), 3, 1);
  private static final Noise NOISE = Noise.white(0.1);

  private record Report(String task, long done, long total) {}

  static Stream<Supplier<?>> longCalls() {
    Samples target = Samples.of(gaussian(30, 1, 1));
    BayesRisk problem = BayesRisk.denoising(Moments.of(IMAGES), NOISE);
    MixturePrior prior = MixturePrior.fit(IMAGES, 2, 1);
    return Stream.of(
        () -> Moments.of(IMAGES),
        () -> Moments.sketch(IMAGES, 3, 1),
        () -> Moments.stationary(IMAGES),
        () -> Moments.fromObservations(IMAGES, BLUR, NOISE),
        () -> BayesRisk.inverse(IMAGES, BLUR, NOISE),
        () -> problem.optimalMap(3),
        () -> BLUR.apply(IMAGES),
        () -> TotalVariation.of(BLUR, 0.1).apply(IMAGES),
        () -> Tikhonov.tunedOn(BLUR, IMAGES, IMAGES),
        () -> LearnedEncoderDecoder.of(BLUR, NOISE).withSteps(3).train(IMAGES, 2, 1),
        () -> Restoration.denoise(IMAGES.slice(0, 2), NOISE),
        () -> prior.estimator(BLUR, NOISE),
        () -> CrossValidation.fromPairs(IMAGES, target, 1),
        () -> GraphTotalVariation.lasso().crossValidate(IMAGES, target, Folds.random(2, 1)));
  }

  @ParameterizedTest
  @MethodSource("longCalls")
  void aLongCallReportsEachTaskFromItsStartToItsEnd(Supplier<?> call) {
    List<Report> reports = new ArrayList<>();
    Progress listener = (task, done, total) -> reports.add(new Report(task, done, total));
    listener.during(call);
    Report last = new Report("", 0, 0);
    for (Report next : reports) {
      if (last.done() == last.total()) {
        assertThat(next.done()).isZero();
      } else {
        assertThat(next.task()).isEqualTo(last.task());
        assertThat(next.done()).isBetween(last.done() + 1, last.total());
      }
      last = next;
    }
    assertThat(last.done()).isPositive().isEqualTo(last.total());
    reports.clear();
    Moments.of(IMAGES);
    assertThat(reports).isEmpty();
  }

  @Test
  void theConsoleErasesAFullBar() {
    var bytes = new ByteArrayOutputStream();
    var bar = new ConsoleProgress(new PrintStream(bytes, true, StandardCharsets.UTF_8));
    IntStream.of(1, 1, 2).forEach(done -> bar.update("fit", done, 2));
    assertThat(bytes.toString(StandardCharsets.UTF_8))
        .isEqualTo("\r[##########----------] fit\r" + " ".repeat(26) + "\r");
  }
}
