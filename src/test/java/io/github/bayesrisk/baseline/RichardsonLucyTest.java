package io.github.bayesrisk.baseline;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RichardsonLucyTest {
  @Test
  void itAgreesWithScikitImageAwayFromTheBorder() {
    Shape shape = Shape.volume(20, 22, 24);
    Samples y =
        Samples.of(matrix(1, Vectors.of(shape.size(), i -> 1 + 0.9 * Math.sin(0.001 * i * i))));
    Samples kernel =
        Samples.of(matrix(1, Vectors.of(45, i -> (1 + i % 7) / 174.0)), Shape.of(3, 3, 5));
    double[] x = RichardsonLucy.of(Convolution.of(shape, kernel), 2).apply(y).get(0);
    // richardson_lucy(y, kernel, 2, clip=False) at [10, 11, 11], [10, 11, 12] and [8, 13, 12].
    assertClose(
        matrix(1, x[5555], x[5556], x[4548]),
        matrix(1, 0.707927842921, 0.685380501838, 1.021045552988),
        1e-10);
  }

  @Property(seed = "1", tries = 25)
  void itKeepsThePhotonsAndIsNeverNegative(@ForAll long seed, @ForAll Padding padding) {
    Shape shape = Shape.of(16, 18, 2);
    var kernel = gaussian(7, 7, seed);
    Arrays.setAll(kernel.data, i -> Math.abs(kernel.data[i]));
    var blur = Convolution.of(shape, kernel).withPadding(padding);
    // Dark in most places, and a little below zero in some, as with read noise.
    double[] y =
        Arrays.stream(gaussian(1, blur.outputShape().size(), seed + 1).data)
            .map(v -> v > 1 ? 1e-9 * v : v < -2 ? -1e-11 : 0)
            .toArray();
    Samples x = RichardsonLucy.of(blur, 10).apply(Samples.of(matrix(1, y)));
    assertThat(Arrays.stream(x.get(0)).min().orElseThrow()).isNotNegative();
    assertThat(Vectors.sum(blur.apply(x).get(0)))
        .isCloseTo(Arrays.stream(y).filter(v -> v > 0).sum(), withinPercentage(1e-6));
  }

  @Test
  void darknessStaysDarkAndEachIterationIsReported() {
    List<Long> reports = new ArrayList<>();
    Progress listener = (task, done, total) -> reports.add(total - done);
    Samples x =
        listener.during(
            () ->
                RichardsonLucy.of(GaussianBlur.of(Shape.of(3), 3, 1), 2)
                    .apply(Samples.of(matrix(2, 0, 0, 0, 5, 5, 5))));
    assertClose(x.toMatrix(), matrix(2, 0, 0, 0, 5, 5, 5), 1e-11);
    assertThat(reports).containsExactly(4L, 3L, 2L, 1L, 0L);
  }

  @Test
  void anOperatorWithNegativeEntriesIsRefused() {
    Shape shape = Shape.of(30);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RichardsonLucy.of(Convolution.of(shape, -0.1, 1, 0.1), 5))
        .withMessageContaining("the kernel has a value of -0.1");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                RichardsonLucy.of(CompressedSensing.of(shape, 4, 1), 5)
                    .apply(Samples.of(matrix(1, 1, 2, 3, 4))))
        .withMessageContaining("no negative entry");
  }
}
