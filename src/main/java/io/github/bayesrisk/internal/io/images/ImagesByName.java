package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.Unmasked;
import io.github.bayesrisk.internal.support.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A folder's images by file name. Each is read when its value is asked for, and is not kept. */
public final class ImagesByName extends AbstractMap<String, Samples> {
  private final Path folder;
  private final Map<String, Path> files = new LinkedHashMap<>();

  public ImagesByName(Path folder) throws IOException {
    if (Files.isRegularFile(folder)) {
      throw new IOException("it is a file, not a folder: use SampleFiles.read");
    }
    this.folder = folder;
    ImageFiles.list(folder).forEach(file -> files.put(FileNames.of(file), file));
  }

  @Override
  public @Nullable Samples get(@Nullable Object name) {
    Path file = files.get(name);
    return file == null ? null : read(file);
  }

  private static Samples read(Path file) {
    return Unmasked.require(Failures.reading(file, () -> ImageFiles.read(List.of(file))), file);
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return files.containsKey(name);
  }

  @Override
  public Set<String> keySet() {
    return Collections.unmodifiableSet(files.keySet());
  }

  @Override
  public Set<Entry<String, Samples>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Entry<String, Samples>> iterator() {
        return files.entrySet().stream()
            .map(file -> Map.entry(file.getKey(), read(file.getValue())))
            .iterator();
      }

      @Override
      public int size() {
        return files.size();
      }
    };
  }

  @Override
  public String toString() {
    return files.size()
        + (files.size() == 1 ? " image in " : " images in ")
        + folder
        + ": "
        + Names.list(List.copyOf(files.keySet()));
  }
}
