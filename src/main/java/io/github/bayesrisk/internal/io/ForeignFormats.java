package io.github.bayesrisk.internal.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Formats that users have and we do not read. Each is named, so that it is not called damaged. */
public final class ForeignFormats {
  /** The bytes that the longest signature needs. */
  public static final int START = 132;

  /** A format, known by a pattern for its first bytes or by one of its suffixes. */
  private record Format(String name, Pattern signature, Set<String> suffixes, String wayOut) {
    Format(String name, String signature, Set<String> suffixes, String wayOut) {
      this(name, Pattern.compile(signature, Pattern.DOTALL), suffixes, wayOut);
    }
  }

  private static final String TO_TIFF = "convert it to TIFF, as ImageJ can";
  private static final String TO_ARRAY = "export it as .npy or CSV";
  private static final List<Format> FORMATS =
      List.of(
          new Format(
              "DICOM",
              ".{128}DICM",
              Set.of("dcm", "dicom", "ima"),
              "convert it to NIfTI, as dcm2niix does"),
          new Format(
              "FreeSurfer's MGZ or MGH",
              "\\x00{3}\\x01",
              Set.of("mgz", "mgh"),
              "convert it to NIfTI, as mri_convert does"),
          new Format(
              "NetCDF 3",
              "CDF[\\x01\\x02\\x05]",
              Set.of(),
              "convert it to NetCDF 4, as nccopy -k nc4 does"),
          new Format("NRRD", "NRRD000", Set.of("nrrd"), TO_TIFF),
          new Format("FITS", "SIMPLE  = ", Set.of("fits"), TO_TIFF),
          new Format("Netpbm", "P[1-6]\\n(#|\\d+ \\d+\\s)", Set.of(), TO_TIFF),
          new Format(
              "a microscope's or scanner's own format",
              "ZISRAW",
              Set.of("czi", "nd2", "lif", "mrc", "mha", "mhd"),
              TO_TIFF),
          new Format("Parquet", "PAR1\\x15", Set.of("parquet"), TO_ARRAY),
          new Format("a Python pickle", "\\x80[\\x02-\\x05]", Set.of("pkl", "pt"), TO_ARRAY));

  private ForeignFormats() {}

  /** Refuses a file of such a format, given its first bytes as ISO 8859-1. */
  public static void refuse(Path path, String start) throws IOException {
    String suffix = FileNames.suffix(path);
    for (Format format : FORMATS) {
      if (format.suffixes.contains(suffix) || format.signature.matcher(start).lookingAt()) {
        throw new IOException(
            "it is " + format.name + ", which is not supported; " + format.wayOut);
      }
    }
  }
}
