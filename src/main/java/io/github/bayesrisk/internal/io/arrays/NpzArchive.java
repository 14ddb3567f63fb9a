package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.ejml.data.DMatrixSparseCSC;

/** A zip archive of {@code .npy} arrays. It is open only while one of them is being read. */
public final class NpzArchive implements NamedArrays {
  private static final String SUFFIX = ".npy";

  private final Path path;
  private final Map<String, ZipEntry> entries = new LinkedHashMap<>();

  public NpzArchive(Path path) throws IOException {
    this.path = path;
    try (var zip = openZip()) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().endsWith(SUFFIX) && !entry.getName().startsWith("__MACOSX/")) {
          entries.put(withoutSuffix(entry.getName()), entry);
        }
      }
    }
    if (entries.isEmpty()) {
      throw new IOException(
          "it is a zip archive with no .npy array in it; unpack it or, if it is a workbook, export"
              + " it as CSV");
    }
  }

  private ZipFile openZip() throws IOException {
    if (FileNames.isLocal(path)) {
      return new ZipFile(path.toFile());
    }
    // ZipFile needs a real file. It deletes the copy by the time that it is closed.
    Path copy = Files.createTempFile("bayesrisk", ".npz");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        Files.copy(path, out);
      }
      return new ZipFile(copy.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(copy);
      throw e;
    }
  }

  public static boolean matches(byte[] start) {
    return start.length >= 4
        && start[0] == 'P'
        && start[1] == 'K'
        && (start[2] == 3 || start[2] == 5);
  }

  /**
   * Writes each array under its name. Compression pays for pixels, and hardly at all for floats.
   */
  public static void write(Path path, Map<String, AtomicFile.Content> arrays, boolean compress) {
    AtomicFile.write(
        path,
        out -> {
          try (var zip = new ZipOutputStream(out)) {
            zip.setLevel(compress ? Deflater.DEFAULT_COMPRESSION : Deflater.NO_COMPRESSION);
            for (Map.Entry<String, AtomicFile.Content> array : arrays.entrySet()) {
              var entry = new ZipEntry(array.getKey() + SUFFIX);
              entry.setTime(0); // The same content gives the same file.
              zip.putNextEntry(entry);
              array.getValue().writeTo(zip);
            }
          }
        });
  }

  @Override
  public List<String> names() {
    return List.copyOf(entries.keySet());
  }

  @Override
  public Samples readOnly() throws IOException {
    if (ScipySparse.matches(names())) {
      throw SparseEntries.notSamples("it");
    }
    return NamedArrays.super.readOnly();
  }

  @Override
  public DMatrixSparseCSC readOnlySparse() throws IOException {
    if (!ScipySparse.matches(names())) {
      throw new IOException(
          "it holds dense arrays, not what scipy.sparse.save_npz writes: use SampleFiles.read");
    }
    return new ScipySparse(this).read();
  }

  @Override
  public DMatrixSparseCSC readSparse(String name) throws IOException {
    throw ScipySparse.matches(names())
        ? new IOException("its one sparse matrix has no name: read it without one")
        : notSparse(name);
  }

  @Override
  public Samples read(String name) throws IOException {
    ByteSource source = source(name);
    return new ArrayFile(path, source, ArrayFile.header(source, NpyFormat::parse)).read();
  }

  public ByteSource source(String name) throws IOException {
    ZipEntry entry = entries.getOrDefault(name, entries.get(withoutSuffix(name)));
    if (entry == null) {
      throw new IOException(
          "it has no array named '" + name + "'; its arrays are " + Names.list(names()));
    }
    return new ByteSource() {
      @Override
      public InputStream open() throws IOException {
        var zip = openZip();
        try {
          InputStream in = zip.getInputStream(entry);
          if (in == null) {
            throw new IOException("it changed while it was being read");
          }
          return new VerifiedEntry(in, zip, entry);
        } catch (IOException | RuntimeException e) {
          zip.close();
          throw e;
        }
      }

      @Override
      public long maxLength() throws IOException {
        return Math.min(
            entry.getSize(),
            Files.size(path) * (entry.getMethod() == ZipEntry.STORED ? 1 : MAX_DEFLATE_RATIO));
      }
    };
  }

  private static String withoutSuffix(String name) {
    return name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name;
  }

  /** {@link ZipFile} does not check an entry's checksum itself. */
  private static final class VerifiedEntry extends CheckedInputStream {
    private final ZipFile zip;
    private final ZipEntry entry;

    VerifiedEntry(InputStream in, ZipFile zip, ZipEntry entry) {
      super(in, new CRC32());
      this.zip = zip;
      this.entry = entry;
    }

    @Override
    public int read() throws IOException {
      return verified(super.read());
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return verified(super.read(buffer, offset, length));
    }

    private int verified(int result) throws ZipException {
      if (result < 0 && getChecksum().getValue() != entry.getCrc()) {
        throw new ZipException("the checksum of " + entry.getName() + " is wrong");
      }
      return result;
    }

    @Override
    public void close() throws IOException {
      zip.close();
    }
  }
}
