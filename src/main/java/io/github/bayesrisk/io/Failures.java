package io.github.bayesrisk.io;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.ZipException;

/** Turns every way in which reading can fail into the one documented exception. */
final class Failures {
  @FunctionalInterface
  interface Reading<T> {
    T run() throws IOException;
  }

  private Failures() {}

  static <T> T reading(Path path, Reading<T> reading) {
    try {
      return reading.run();
    } catch (IOException e) {
      throw new Unreadable(path, e);
    } catch (Unreadable e) {
      throw e;
    } catch (UncheckedIOException e) {
      throw new Unreadable(path, Objects.requireNonNull(e.getCause()));
    } catch (IllegalArgumentException e) {
      // Here the bad argument came out of the file.
      throw new Unreadable(path, new IOException(e.getMessage(), e));
    }
  }

  private static String describe(IOException e) {
    if (e instanceof NoSuchFileException missing) {
      return "there is no such file as "
          + Path.of(String.valueOf(missing.getFile())).toAbsolutePath();
    } else if (e instanceof AccessDeniedException) {
      return "permission denied";
    } else if (e instanceof EOFException) {
      return "it is truncated: it ends before all that its header promises";
    }
    return e instanceof ZipException
        ? "it is damaged or truncated (" + e.getMessage() + ")"
        : String.valueOf(e.getMessage());
  }

  private static final class Unreadable extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    Unreadable(Path path, IOException cause) {
      super("cannot read " + path + ": " + describe(cause), cause);
    }
  }
}
