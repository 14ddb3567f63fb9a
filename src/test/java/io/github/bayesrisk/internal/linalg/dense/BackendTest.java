package io.github.bayesrisk.internal.linalg.dense;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.lowRank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.linalg.Backend;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackendTest {
  @Test
  void openBlasIsTheDefault() {
    assertThat(Backend.current()).isEqualTo(Backend.OPENBLAS);
  }

  @Test
  void anUnknownBackEndIsRefused() {
    System.setProperty(Backend.PROPERTY, "mkl");
    try {
      assertThatThrownBy(Backend::current)
          .hasMessage("bayesrisk.backend is 'mkl', but must be openblas or ejml");
    } finally {
      System.clearProperty(Backend.PROPERTY);
    }
  }

  /** Without the native jars, and without the bindings as well. */
  @ParameterizedTest
  @ValueSource(strings = {".*(openblas|javacpp)-.*-(linux|macosx|windows).*", ".*bytedeco.*"})
  void withoutOpenBlasItWarnsOnceWhenFirstNeededAndRunsOnEjml(String missing) throws Exception {
    String output = ChildJvm.run(List.of(), jar -> !jar.matches(missing), Child.class);
    assertThat(output)
        .startsWith("small done")
        .containsOnlyOnce("OpenBLAS cannot load")
        .contains("on EJML.");
  }

  static final class Child {
    private Child() {}

    public static void main(String[] arguments) {
      for (int size : new int[] {16, 150}) {
        Samples samples = Samples.of(lowRank(200, size, 3, 1));
        assertClose(
            BayesRisk.autoencoding(Moments.of(samples)).optimalMap(3).apply(samples).toMatrix(),
            samples.toMatrix(),
            1e-10);
        System.out.println(size == 16 ? "small done" : "large done on " + Backend.current() + ".");
      }
    }
  }
}
