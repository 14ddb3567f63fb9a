package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.io.SampleFiles;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Writes what this package draws. */
final class Pictures {
  private Pictures() {}

  static void write(BufferedImage picture, Path path) {
    if (!path.toString().toLowerCase(Locale.ROOT).endsWith(".png")) {
      throw Require.invalid("path is %s, but must end in .png", path);
    }
    SampleFiles.write(Samples.ofImages(List.of(picture)), path);
  }
}
