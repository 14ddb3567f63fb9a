package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.eval.Comparison;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.limits.TooLargeException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;

class LargeSamplesTest {
  @Test
  void resultsLargerThanTheHeapStreamAndOneImageTooLargeIsRefused() throws Exception {
    // The directories of Spark's jars alone would fill most of this heap.
    ChildJvm.run(List.of("-Xmx32m"), jar -> !jar.matches(".*(apache|scala).*"), Child.class);
  }

  @Test
  void aStreamedResultIsReadFromAnySampleAndKeepsItsNumbering() {
    Samples many =
        Samples.concat(
            Collections.nCopies(1 << 11, Samples.wrapPixels(new byte[1 << 20], Shape.of(1 << 10))));
    Shape shape = Shape.of(1 << 13);
    Samples byRows = many.map(shape, () -> (index, x, y) -> Arrays.fill(y, index));
    Samples byBatches =
        byRows.mapBatches(shape, (first, batch) -> batch.scaled(first == 7 ? Double.MAX_VALUE : 2));
    assertThat(byBatches.isStreamed()).isTrue();
    assertThat(byBatches.slice(2_000_000, 2_000_009).select(8, 3, 8).column(0))
        .containsExactly(4_000_016, 4_000_006, 4_000_016);
    assertThatThrownBy(() -> byBatches.get(7)).hasMessageContaining("sample 7 is Infinity");
    assertThatThrownBy(byRows::load)
        .isInstanceOf(TooLargeException.class)
        .hasMessageContainingAll("137.4 GB", "leave them streamed");
  }

  @Test
  void aMatrixThatNoArrayHoldsIsRefusedBeforeItIsAllocated() {
    assertThatThrownBy(() -> Dense.rowGram(new DMatrixRMaj(46_341, 1)))
        .isInstanceOf(TooLargeException.class)
        .hasMessageContainingAll("46341×46341", "2^31")
        .hasMessageNotContaining("-Xmx");
  }

  @Test
  void theOutermostGuardNamesTheJobAndTheWayOut() {
    Runnable inner =
        () -> Memory.guard(() -> "a step", "do less", () -> new long[Memory.MAX_ARRAY]);
    assertThatThrownBy(() -> Memory.guard(() -> "the fit", "use a sketch", inner))
        .isInstanceOf(TooLargeException.class)
        .hasMessageMatching("the fit is too large, as .*: raise -Xmx, or use a sketch")
        .hasRootCauseInstanceOf(OutOfMemoryError.class);
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) {
      stream();
      scoreOneLargeImage();
    }

    /** The observations and the estimates would take 41 MB each. */
    private static void stream() {
      Samples images = Phantoms.generate(1000, 8, 8, 1);
      Samples many = Samples.concat(Collections.nCopies(80, images));
      var blur = GaussianBlur.of(images.shape(), 3, 1);
      Noise noise = Noise.white(0.05);
      Samples observed = noise.addTo(blur.apply(many), 1);
      assertThat(observed.isStreamed()).isTrue();
      assertThat(observed.get(5)).isEqualTo(noise.addTo(blur.apply(images), 1).get(5));
      assertThat(observed.get(79_005)).isNotEqualTo(observed.get(5));

      BayesRisk problem = BayesRisk.inverse(Moments.of(images), blur, noise);
      LowRankMap map = problem.optimalMap(20);
      // 80,000 independent draws bring the mean error within a percent of the exact risk.
      assertThat(Metrics.squaredError(many, map.apply(observed)).mean() / problem.minimumRisk(20))
          .isCloseTo(1, within(0.01));
      assertThat(Comparison.of(many, blur, noise, 1, Map.of("map", map)).psnr("map").values())
          .hasSize(80_000);
    }

    /** As doubles the image would take 72 MB. */
    private static void scoreOneLargeImage() {
      byte[] grey = new byte[3000 * 3000];
      Samples image = Samples.wrapPixels(grey, Shape.of(3000, 3000));
      assertThat(Metrics.psnr(image, image).mean()).isInfinite();
      assertThat(Metrics.ssim(image, image).mean()).isCloseTo(1, within(1e-12));
      for (Runnable job :
          List.<Runnable>of(
              () -> GaussianBlur.of(image.shape(), 3, 1).apply(image),
              () -> Noise.white(0.1).addTo(image, 1),
              () -> Phantoms.generate(1, 3000, 3000, 1),
              () -> image.get(0),
              () -> image.toImage(0),
              image::toMatrix)) {
        assertThatThrownBy(job::run)
            .isInstanceOf(TooLargeException.class)
            .hasMessageContainingAll("3000×3000", "-Xmx");
      }
    }
  }
}
