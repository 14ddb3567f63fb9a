package io.github.bayesrisk;

import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** Finds test inputs. */
public final class TestData {
  private TestData() {}

  public static Path resource(String name) {
    return Path.of("src", "test", "resources").resolve(name);
  }

  /** A file of real data. The test is skipped unless BAYESRISK_DATA names their folder. */
  public static Path real(String name) {
    String folder = System.getenv("BAYESRISK_DATA");
    Assumptions.assumeTrue(folder != null, "BAYESRISK_DATA is not set");
    return Path.of(folder, name);
  }
}
