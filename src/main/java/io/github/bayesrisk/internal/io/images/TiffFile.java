package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.FileVersion;
import io.github.bayesrisk.internal.io.images.TiffDirectory.Tag;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The pages of a TIFF. Thumbnails, overviews and masks are left out.
 *
 * @param fields those of its first directory, which speak for the whole file
 */
record TiffFile(FileVersion version, TiffDirectory fields, List<Plane> pages) {
  /** The bits of NewSubfileType for a reduced copy and for a transparency mask. */
  private static final int NO_PAGE = 0b101;

  /** The same in the older SubfileType. */
  private static final int REDUCED = 2;

  static boolean isTiff(Path path) throws IOException {
    try (InputStream in = Files.newInputStream(path)) {
      return TiffDirectory.matches(in.readNBytes(Integer.BYTES));
    }
  }

  static TiffFile open(Path path) throws IOException {
    FileVersion version = FileVersion.of(path);
    try (var bytes = new OpenFile(path)) {
      List<TiffDirectory> directories = TiffDirectory.read(bytes, Integer.MAX_VALUE);
      List<TiffPage> listed = listed(directories);
      TiffDirectory fields = directories.get(0);
      int unlisted = listed.size() == 1 ? Math.max(0, stated(fields, listed.get(0)) - 1) : 0;
      List<Plane> pages = new ArrayList<>();
      for (TiffPage page : listed) {
        page.requireWithin(bytes.size(), unlisted);
        for (int behind = 0; behind <= unlisted; behind++) {
          pages.add(plane(version, pages.size(), page, behind));
        }
      }
      return new TiffFile(version, fields, pages);
    }
  }

  private static List<TiffPage> listed(List<TiffDirectory> directories) throws IOException {
    List<TiffPage> pages = new ArrayList<>();
    for (int i = 0; i < directories.size(); i++) {
      TiffDirectory fields = directories.get(i);
      if ((fields.number(Tag.NEW_SUBFILE_TYPE, 0) & NO_PAGE) == 0
          && fields.number(Tag.SUBFILE_TYPE, 1) != REDUCED) {
        pages.add(new TiffPage(fields, i));
      }
    }
    if (pages.isEmpty()) {
      throw new IOException(
          "its pages are only previews, as in a camera's raw file; export the image as a plain"
              + " TIFF");
    }
    return pages;
  }

  /** ImageJ beyond 4 GB, and MetaMorph always, give only the first page a directory. */
  private static int stated(TiffDirectory fields, TiffPage first) {
    int described =
        Math.max(
            new ImageJLayout(fields.description()).pages(first.bands, 1),
            TifffileLayout.truncatedPages(first));
    return first.isRaw() ? Math.max(described, fields.numbers(Tag.METAMORPH_PLANES).length) : 1;
  }

  private static Plane plane(FileVersion file, int number, TiffPage page, int behind) {
    return new Plane(
        file,
        number,
        page,
        page.height,
        page.width,
        page.bands,
        () -> page.read(file.path(), behind));
  }

  String description() {
    return fields.description();
  }
}
