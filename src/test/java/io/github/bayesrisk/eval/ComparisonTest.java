package io.github.bayesrisk.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
  private final Samples.Split data = Phantoms.generate(400, 8, 8, 1).split(0.9);
  private final Identity identity = Identity.of(data.test().shape());

  @TempDir Path folder;

  @Test
  void everyMethodSeesTheSameObservationsAndNamesStayText() {
    Map<String, Estimator> methods = new LinkedHashMap<>();
    methods.put("z | <b>", observed -> observed);
    methods.put("=cheat(), \"a\"", observed -> data.test());
    Comparison comparison = Comparison.of(data.test(), identity, Noise.white(0.1), 7, methods);
    assertThat(comparison.psnr("z | <b>").values())
        .isEqualTo(Metrics.psnr(data.test(), Noise.white(0.1).addTo(data.test(), 7)).values());
    assertThat(comparison.psnr("z | <b>").median()).isCloseTo(20, within(0.5));
    assertThat(comparison.toMarkdown().lines())
        .hasSize(4)
        .element(2)
        .asString()
        .startsWith("| z \\| \\<b\\> | ");
    assertThat(comparison.toCsv())
        .startsWith("method,PSNR (dB),SSIM,time (s)\n")
        .contains("\"'=cheat(), \"\"a\"\"\",Infinity,1.0,");
    assertThat(comparison.toText().lines().map(String::length).distinct()).hasSize(1);
    assertThat(comparison.toGrid())
        .hasToString(
            "image grid of 8 columns, with the rows [original, observed, z | <b>, =cheat(),"
                + " \"a\"]");
  }

  @Test
  void aMethodWithTheWrongOutputIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Comparison.of(
                    data.test(),
                    identity,
                    Noise.none(),
                    1,
                    Map.of("short", observed -> observed.slice(0, 3))))
        .withMessageContaining("3 estimates of 'short'");
  }

  @Test
  void moreTrainingSamplesGiveABetterMap() {
    Noise noise = Noise.white(0.05);
    LearningCurve curve =
        LearningCurve.of(
            data.train(),
            data.test(),
            identity,
            noise,
            1,
            Map.of(
                "optimal",
                train -> BayesRisk.denoising(Moments.of(train), noise).optimalMap(),
                "nothing",
                train -> observed -> observed),
            360,
            3,
            20);
    assertThat(curve.sizes()).containsExactly(3, 20, 360);
    assertThat(curve.psnr("optimal")).isSorted().doesNotHaveDuplicates();
    assertThat(curve.psnr("nothing")).containsOnly(curve.psnr("nothing")[0]);
    curve.writePlot("Denoising", folder.resolve("curve.png"));
    assertThat(SampleFiles.read(folder.resolve("curve.png")).shape())
        .isEqualTo(Shape.of(480, 800, 3));
  }
}
