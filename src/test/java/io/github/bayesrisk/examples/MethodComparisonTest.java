package io.github.bayesrisk.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.data.Phantoms;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MethodComparisonTest {
  @TempDir Path folder;

  @Test
  void runsEveryProblemAndDrawsIt() {
    var printed = new ByteArrayOutputStream();
    MethodComparison.run(
        Phantoms.generate(100, 8, 8, 1).split(0.95),
        folder,
        new PrintStream(printed, true, StandardCharsets.UTF_8));
    assertThat(
            printed
                .toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.startsWith("total variation")))
        .hasSize(9);
    assertThat(folder.toFile().list()).hasSize(10).contains("mri.png", "learning-curve.png");
  }
}
