package io.github.bayesrisk.baseline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.limits.TooLargeException;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LargeImagesTest {
  /** In the proportion of 8,000² pixels to 1 GB. */
  @Test
  void anImageTooLargeForTheHeapIsRefusedByName() throws Exception {
    ChildJvm.run(List.of("-Xmx64m"), jar -> true, Child.class);
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) {
      Shape shape = Shape.of(2050, 2050);
      Samples image = Samples.wrapPixels(new byte[shape.size()], shape);
      var blur = GaussianBlur.of(shape, 5, 1);
      for (ThrowingCallable job :
          List.<ThrowingCallable>of(
              () -> blur.apply(image).load(),
              () -> Convolution.of(shape, 1, 2, 1).apply(image).load(),
              () -> Identity.of(shape).norm(),
              () -> Inpainting.randomPixels(Shape.of(5000, 5000), 0.5, 1),
              () -> TotalVariation.of(blur, 0.1).apply(image).load(),
              () -> Tikhonov.of(blur, 0.1).apply(image).load(),
              () -> Tikhonov.byCrossValidation(blur, image),
              () -> NeumannSeries.of(blur, 0.1, 2).apply(image).load(),
              () -> RichardsonLucy.of(blur, 2).apply(image).load())) {
        assertThatExceptionOfType(TooLargeException.class)
            .isThrownBy(job)
            .withMessageContaining("raise -Xmx");
      }
      Shape small = Shape.of(20, 20);
      assertThat(
              GaussianBlur.of(small, 5, 1).apply(Samples.wrapPixels(new byte[400], small)).get(0))
          .containsOnly(0);
    }
  }
}
