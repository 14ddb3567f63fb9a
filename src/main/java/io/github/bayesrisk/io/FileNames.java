package io.github.bayesrisk.io;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;

/** The parts of a file's name. */
final class FileNames {
  private FileNames() {}

  static String of(Path path) {
    return Objects.toString(path.getFileName(), "");
  }

  /** What follows the last dot, in lower case; empty if there is no dot. */
  static String suffix(Path path) {
    return of(path)
        .substring(Math.min(of(path).length(), stem(path).length() + 1))
        .toLowerCase(Locale.ROOT);
  }

  static String stem(Path path) {
    int dot = of(path).lastIndexOf('.');
    return dot < 0 ? of(path) : of(path).substring(0, dot);
  }
}
