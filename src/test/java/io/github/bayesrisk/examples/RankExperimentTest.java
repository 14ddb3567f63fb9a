package io.github.bayesrisk.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.io.SampleFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RankExperimentTest {
  @TempDir Path folder;

  private String run(Samples samples) {
    Samples.Split data = samples.split(0.8);
    SampleFiles.write(
        Map.of("train_images", data.train(), "test_images", data.test()),
        folder.resolve("data.npz"));
    var printed = new ByteArrayOutputStream();
    new RankExperiment(
            ExampleData.load(folder.resolve("data.npz").toString()),
            folder,
            new PrintStream(printed, true, StandardCharsets.UTF_8))
        .run();
    return printed.toString(StandardCharsets.UTF_8);
  }

  @Test
  void threeLongAxesAreAVolume() {
    Samples cubes = Phantoms.generate(6, 25, 5, 1).withShape(Shape.of(5, 5, 5));
    assertThat(run(cubes)).contains("5 samples of 5×5×5 (volume)");
    assertThat(folder.resolve("deblurring-images.png")).isNotEmptyFile();
  }

  @Test
  void runsOnAUsersFileAndWritesEverything() throws IOException {
    assertThat(run(Phantoms.generate(300, 5, 4, 1)))
        .contains("240 samples", "optimal risk", "learned held-out");
    for (String name : List.of("denoising", "deblurring")) {
      Samples table =
          SampleFiles.read(folder.resolve(name + ".csv")).columns("optimal risk", "learned risk");
      assertThat(table.count()).isEqualTo(3);
      assertThat(table.get(0)[0]).isLessThan(table.get(0)[1]);
      assertThat(ImageIO.read(folder.resolve(name + "-error.png").toFile()).getWidth())
          .isEqualTo(800);
      assertThat(ImageIO.read(folder.resolve(name + "-images.png").toFile()).getWidth())
          .isGreaterThan(8 * 60);
    }
  }
}
