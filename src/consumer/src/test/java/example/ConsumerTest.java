package example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.io.ModelFiles;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.linalg.Backend;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.spi.SLF4JServiceProvider;

class ConsumerTest {
  @Test
  void fitsSavesAndReloadsAMap(@TempDir Path folder) {
    Samples images = Phantoms.generate(400, 16, 16, 1);
    BayesRisk problem = BayesRisk.autoencoding(Moments.of(images));
    ModelFiles.write(problem.optimalMap(20), folder.resolve("map.npz"));
    Samples estimates = ModelFiles.read(folder.resolve("map.npz")).apply(images);
    // With no noise, the risk is the error on the very samples that gave the moments.
    assertEquals(problem.minimumRisk(20), Metrics.squaredError(images, estimates).mean(), 1e-10);
  }

  @Test
  void exchangesFilesAndBringsNoLogger(@TempDir Path folder) {
    Samples images = Phantoms.generate(3, 16, 16, 1);
    for (String name : List.of("a.tif", "a.mat", "a.nii.gz")) {
      SampleFiles.write(images, folder.resolve(name));
      assertArrayEquals(images.get(2), SampleFiles.read(folder.resolve(name)).get(2));
    }
    assertEquals(0, ServiceLoader.load(SLF4JServiceProvider.class).stream().count());
  }

  @Test
  void hasNeitherSparkNorPyTorch() {
    assertEquals(
        List.of(),
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .map(jar -> Path.of(jar).getFileName().toString())
            .filter(name -> name.matches("(spark|scala|hadoop|pytorch).*"))
            .toList());
  }

  @Test
  void hasOnlyTheNativeLibrariesThatItAskedFor() {
    long platforms =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(jar -> jar.matches(".*openblas-.*-(linux|macosx|windows).*"))
            .count();
    assertEquals(Long.getLong("platforms"), platforms);
    assertEquals(platforms == 0 ? Backend.EJML : Backend.OPENBLAS, Backend.current());
  }
}
