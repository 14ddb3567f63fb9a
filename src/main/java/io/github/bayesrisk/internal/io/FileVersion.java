package io.github.bayesrisk.internal.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** A file as it was when first read, so that a later pass cannot silently give other values. */
public record FileVersion(Path path, List<Object> marks) {
  public static FileVersion of(Path path) throws IOException {
    BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
    return new FileVersion(
        path, List.of(file.size(), file.lastModifiedTime(), String.valueOf(file.fileKey())));
  }

  public void requireUnchanged() throws IOException {
    if (!marks.equals(of(path).marks)) {
      throw new IOException("it has changed since it was opened for streaming; read it again");
    }
  }
}
