package io.github.bayesrisk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ejml.dense.row.NormOps_DDRM;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ReferenceFiguresTest {
  private static final Map<String, BayesRisk> PROBLEMS = new HashMap<>();

  static Stream<Arguments> rowsOf(String data) throws IOException {
    return Files.readAllLines(TestData.resource("optimal-maps.csv")).stream()
        .filter(line -> line.startsWith(data))
        .map(line -> Arguments.of(Arrays.asList(line.split(",", -1))));
  }

  static Stream<Arguments> breastRows() throws IOException {
    return rowsOf("breastmnist");
  }

  static Stream<Arguments> retinaRows() throws IOException {
    return rowsOf("retinamnist");
  }

  @Tag("numerics")
  @ParameterizedTest
  @MethodSource("breastRows")
  void breastMnist(List<String> row) {
    check(row, "samples", Moments::of);
  }

  @ParameterizedTest
  @MethodSource("retinaRows")
  void retinaMnist(List<String> row) {
    check(row, "samples", Moments::of);
  }

  /**
   * Each image twice has the same moments, and takes the route for more samples than dimensions.
   */
  @ParameterizedTest
  @MethodSource("breastRows")
  void breastMnistAsADenseMatrix(List<String> row) {
    check(row, "dense", train -> Moments.of(Samples.concat(List.of(train, train))));
  }

  private static void check(List<String> row, String route, Function<Samples, Moments> moments) {
    Path file = TestData.real("medmnist/" + row.get(0) + ".npz");
    Samples test = SampleFiles.read(file, "test_images");
    var blur = GaussianBlur.of(test.shape(), 5, 1.0);
    Noise noise = Noise.white(0.05);
    String key = route + row.subList(0, 2);
    PROBLEMS.keySet().retainAll(Set.of(key));
    BayesRisk linear =
        PROBLEMS.computeIfAbsent(
            key,
            unused -> {
              Moments train = moments.apply(SampleFiles.read(file, "train_images"));
              return switch (row.get(1)) {
                case "deblur" -> BayesRisk.inverse(train, blur, noise);
                case "denoise" -> BayesRisk.denoising(train, noise);
                case "autoencode" -> BayesRisk.autoencoding(train);
                default -> BayesRisk.forward(train, blur, noise);
              };
            });
    BayesRisk problem = row.get(2).equals("affine") ? linear.affine() : linear;
    int rank = Integer.parseInt(row.get(3));
    LowRankMap map = problem.optimalMap(rank);
    Samples input = row.get(1).equals("deblur") ? blur.apply(test) : test;
    Samples target = row.get(1).equals("forward") ? blur.apply(test) : test;
    double[] actual = {
      problem.minimumRisk(rank),
      NormOps_DDRM.normF(map.toMatrix()),
      Metrics.squaredError(target, map.apply(input)).mean()
    };
    for (int i = 0; i < actual.length; i++) {
      assertThat(actual[i] / Double.parseDouble(row.get(4 + i))).isCloseTo(1, within(1e-8));
    }
  }
}
