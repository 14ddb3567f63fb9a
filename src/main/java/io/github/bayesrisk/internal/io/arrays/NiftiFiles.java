package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.ImageShapes;
import io.github.bayesrisk.internal.io.NumberType;
import io.github.bayesrisk.internal.io.arrays.NiftiHeader.Geometry;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Reads and writes {@code .nii} and {@code .nii.gz}. */
public final class NiftiFiles {
  private NiftiFiles() {}

  public static Samples read(Path path) throws IOException {
    ByteSource source = ByteSource.of(path);
    NiftiHeader header = NiftiHeader.read(source);
    return new ArrayFile(path, source, header.array()).read().withShape(header.shape());
  }

  /** Writes with the geometry of another file; two channels are complex. */
  public static void writeLike(Samples samples, Path path, Path source) {
    NiftiHeader header = Failures.reading(source, () -> NiftiHeader.read(ByteSource.of(source)));
    if (!ImageShapes.voxels(samples.shape(), "NIfTI").equals(header.voxels())) {
      throw Require.invalid(
          "the samples have the shape %s, but the geometry of %s is for the shape %s",
          samples.shape(), source, header.shape());
    }
    write(samples, samples.shape().channels() == 2, header.geometry(), path);
  }

  public static void write(Samples samples, boolean complex, Geometry geometry, Path path) {
    List<Integer> axes = new ArrayList<>(List.of(samples.count()));
    axes.addAll(ImageShapes.voxels(samples.shape(), "NIfTI"));
    int channels = samples.shape().channels();
    NumberType type = NumberType.exactFor(samples, complex);
    boolean colour = type == NumberType.UINT8 && (channels == 3 || channels == 4);
    if (!colour && channels != (complex ? 2 : 1)) {
      throw Require.invalid(
          "the samples have %d channels, but NIfTI holds one, 8-bit colour, or with writeComplex"
              + " two: write .tif or .npy",
          channels);
    }
    byte[] header = NiftiHeader.toBytes(type, channels, axes, geometry);
    AtomicFile.write(
        path,
        file -> {
          try (OutputStream out =
              FileNames.suffix(path).equals("nii.gz") ? new QuickGzip(file) : file) {
            out.write(header);
            NpyWriter.writeValues(samples, type, out);
          }
        });
  }

  /** Higher levels take several times as long, and gain little on measured values. */
  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
