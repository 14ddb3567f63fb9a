package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SmallHeapTest {
  @TempDir Path folder;

  @Test
  void filesLargerThanTheHeapStreamAndJobsTooLargeAreRefused() throws Exception {
    Samples images = Phantoms.generate(1000, 10, 10, 1);
    Samples repeated = Samples.concat(Collections.nCopies(700, images));
    SampleFiles.write(repeated, folder.resolve("large.npy"));
    SampleFiles.write(repeated, folder.resolve("large.npz"));
    ModelFiles.write(Moments.of(images), folder.resolve("expected.npz"));
    ChildJvm.run(List.of("-Xmx64m"), jar -> true, Child.class, folder.toString());
  }

  @Test
  void moreThanTwoBillionValuesWork() {
    byte[] pixels = new byte[1 << 22];
    Arrays.fill(pixels, 0, 1 << 21, (byte) 255);
    Samples many =
        Samples.concat(Collections.nCopies(513, Samples.wrapPixels(pixels, Shape.of(64))));
    Moments moments = Moments.of(many);
    assertThat(moments.count() * 64).isGreaterThan(1L << 31);
    assertThat(moments.mean()).containsOnly(0.5);
    assertThat(moments.covariance().get(63, 0)).isCloseTo(0.25, within(1e-15));
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[0]);
      Moments expected = ModelFiles.read(folder.resolve("expected.npz"), Moments.class);
      for (String name : List.of("large.npy", "large.npz")) {
        Samples large = SampleFiles.read(folder.resolve(name));
        assertThat(large.toString()).endsWith("streamed");
        assertClose(Moments.of(large).covariance(), expected.covariance(), 1e-14);
        assertThat(large.unscaled().get(5003))
            .isEqualTo(large.slice(0, 9).load().unscaled().get(3));
        assertThat(GaussianBlur.of(large.shape(), 3, 1).apply(large).isStreamed()).isTrue();
      }
      Samples stale = SampleFiles.read(folder.resolve("large.npy"));
      SampleFiles.write(stale.slice(0, 10), folder.resolve("large.npy"));
      assertThatThrownBy(() -> stale.get(0))
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContaining("has changed");

      Samples wide = Samples.concat(Collections.nCopies(5000, Phantoms.generate(1, 64, 64, 1)));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Moments.of(wide))
          .withMessageContainingAll("134 MB", "Moments.sketch");
    }
  }
}
