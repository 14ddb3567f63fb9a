package io.github.bayesrisk.internal.support;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
   * What a killed save to that path left behind is cleared.
   */
  public static void write(Path path, Content content) {
    try {
      if (Files.exists(path) && !Files.isRegularFile(path)) {
        throw new IOException("it exists and is not an ordinary file");
      }
      Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
      Path folder = Objects.requireNonNull(target.getParent());
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      // The target's own name may leave no room for more.
      String stem =
          "."
              + UUID.nameUUIDFromBytes(
                  String.valueOf(target.getFileName()).getBytes(StandardCharsets.UTF_8));
      // This mark outlives a save only if it is killed. It spares all other saves a search of the
      // folder.
      Path mark = folder.resolve(stem + ".saving");
      if (Files.exists(mark)) {
        clearAbandoned(folder, stem);
      }
      Path draft =
          folder.resolve(
              stem + "." + ProcessHandle.current().pid() + "." + UUID.randomUUID() + ".tmp");
      try {
        Files.write(mark, new byte[0]);
        replace(target, draft, content);
      } finally {
        Files.deleteIfExists(draft);
        Files.deleteIfExists(mark);
      }
    } catch (IOException e) {
      String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new UncheckedIOException("cannot write " + path + ": " + cause, e);
    }
  }

  private static void replace(Path target, Path draft, Content content) throws IOException {
    Files.createFile(draft);
    keepPermissions(target, draft);
    try (var out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16)) {
      content.writeTo(out);
    }
    try (var channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Deletes the drafts whose process has ended. Its number may have gone to a later one since. */
  private static void clearAbandoned(Path folder, String stem) throws IOException {
    Pattern name = Pattern.compile(Pattern.quote(stem) + "\\.(\\d{1,18})\\..*");
    try (DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, stem + ".*.tmp")) {
      for (Path draft : drafts) {
        Matcher owner = name.matcher(String.valueOf(draft.getFileName()));
        if (owner.matches() && !isBeingWritten(draft, Long.parseLong(owner.group(1)))) {
          Files.deleteIfExists(draft);
        }
      }
    }
  }

  private static boolean isBeingWritten(Path draft, long pid) throws IOException {
    try {
      // Some file systems round times down, by up to two seconds.
      Instant written = Files.getLastModifiedTime(draft).toInstant().plusSeconds(2);
      return ProcessHandle.of(pid)
          .filter(process -> process.info().startInstant().orElse(Instant.MIN).isBefore(written))
          .isPresent();
    } catch (NoSuchFileException e) {
      return false; // Its save has just ended.
    }
  }

  private static void keepPermissions(Path target, Path draft) throws IOException {
    if (Files.exists(target)
        && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
      Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
    }
  }
}
