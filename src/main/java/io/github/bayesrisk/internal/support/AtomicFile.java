package io.github.bayesrisk.internal.support;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.UUID;

/** Replaces a file in one step, so that a crash or a full disk leaves the old one whole. */
public final class AtomicFile {
  /** What goes into the file. */
  @FunctionalInterface
  public interface Content {
    /** Writes everything, and may close the stream. */
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /**
   * Writes {@code path}, making its folder if need be. A link is followed; permissions are kept.
   */
  public static void write(Path path, Content content) {
    try {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        throw new IOException("it exists and is not an ordinary file");
      }
      Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
      Path draft = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
      if (!Files.isDirectory(Objects.requireNonNull(draft.getParent()))) {
        Files.createDirectories(draft.getParent());
      }
      try {
        Files.createFile(draft);
        keepPermissions(target, draft);
        try (var out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16)) {
          content.writeTo(out);
        }
        try (var channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          channel.force(true);
        }
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new UncheckedIOException("cannot write " + path + ": " + cause, e);
    }
  }

  private static void keepPermissions(Path target, Path draft) throws IOException {
    if (Files.exists(target)
        && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
      Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
    }
  }
}
