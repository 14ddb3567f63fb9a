package io.github.bayesrisk.internal.io;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Steps;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.ZipException;
import javax.imageio.IIOException;

/** Turns every way in which reading can fail into the one documented exception. */
public final class Failures {
  @FunctionalInterface
  public interface Reading<T> {
    T run() throws IOException;
  }

  private static final String WAY_OUT =
      "save samples in C order as .npy or HDF5, which are streamed if each sample fits";

  private Failures() {}

  /** Reads, in a guard against running out of memory. */
  public static <T> T reading(Path path, Reading<T> reading) {
    try {
      return Memory.guard(
          () -> "it", WAY_OUT, () -> Steps.asOne("reading " + path, () -> unchecked(reading)));
    } catch (Unreadable e) {
      Parallel.stopIfInterrupted();
      throw e;
    } catch (UncheckedIOException e) {
      Parallel.stopIfInterrupted(); // An interrupt closes the file that is being read.
      throw new Unreadable(path, Objects.requireNonNull(e.getCause()));
    } catch (IllegalArgumentException e) {
      // Here the bad argument came out of the file.
      throw new Unreadable(path, new IOException(e.getMessage(), e));
    }
  }

  private static <T> T unchecked(Reading<T> reading) {
    try {
      return reading.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a step of another library's reader, which throws all sorts on a damaged file. */
  public static <T> T inLibrary(String format, Reading<T> step) throws IOException {
    try {
      return step.run();
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (IOException | RuntimeException | StackOverflowError e) {
      Throwable cause = rootCause(e);
      if (cause instanceof OutOfMemoryError error) {
        throw error;
      } else if (e instanceof IOException own
          && !(own instanceof IIOException)
          && own.getCause() == null) {
        throw own;
      }
      throw new IOException(
          "the " + format + " file is damaged, truncated or of an unsupported kind (" + cause + ")",
          e);
    }
  }

  /** The failure that all others in a chain go back to. */
  public static Throwable rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure : rootCause(cause);
  }

  public static String describe(IOException e) {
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
