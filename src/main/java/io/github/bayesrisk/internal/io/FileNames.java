package io.github.bayesrisk.internal.io;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;

/** The parts of a file's name. */
public final class FileNames {
  private FileNames() {}

  public static String of(Path path) {
    return Objects.toString(path.getFileName(), "");
  }

  /** What follows the last dot, or {@code nii.gz}, in lower case; empty if there is no dot. */
  public static String suffix(Path path) {
    String name = of(path).toLowerCase(Locale.ROOT);
    int dot = name.lastIndexOf('.');
    return name.endsWith(".nii.gz") ? "nii.gz" : dot < 0 ? "" : name.substring(dot + 1);
  }

  /** Whether the path is also a {@link java.io.File}, which one inside a jar is not. */
  public static boolean isLocal(Path path) {
    return path.getFileSystem().equals(FileSystems.getDefault());
  }

  public static String stem(Path path) {
    int dot = of(path).lastIndexOf('.');
    return dot < 0 ? of(path) : of(path).substring(0, dot);
  }
}
