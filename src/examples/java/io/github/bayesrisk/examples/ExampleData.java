package io.github.bayesrisk.examples;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;
import java.util.Locale;

/** The samples that an example runs on. */
final class ExampleData {
  static final long SEED = 42;

  private ExampleData() {}

  /**
   * Generated phantoms, or the file given: an {@code .npz} with {@code train_images} and {@code
   * test_images}, or any other samples, of which a random fifth is held out.
   */
  static Samples.Split load(String... arguments) {
    System.setProperty("java.awt.headless", "true");
    if (arguments.length == 0) {
      return Phantoms.generate(2500, 28, 28, SEED).split(0.8);
    }
    // Maven splits its argument at spaces, so a path that has some arrives in pieces.
    Path path = Path.of(String.join(" ", arguments));
    boolean archive = path.toString().toLowerCase(Locale.ROOT).endsWith(".npz");
    return archive && SampleFiles.arrayNames(path).size() > 1
        ? new Samples.Split(
            SampleFiles.read(path, "train_images"), SampleFiles.read(path, "test_images"))
        : SampleFiles.read(path).shuffle(SEED).split(0.8);
  }
}
