package io.github.bayesrisk.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.io.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.ops.DConvertMatrixStruct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that a reader could take for something else give their values, or a refusal by cause. */
class NoSilentMisreadTest {
  @TempDir Path folder;

  private static Path format(String name) {
    return TestData.resource("formats/" + name);
  }

  private static Samples read(Path path, String array) {
    return array.isEmpty() ? SampleFiles.read(path) : SampleFiles.read(path, array);
  }

  @ParameterizedTest
  @CsvSource({
    "chunks.h5, room_to_grow, chunks that were never written",
    "chunks.h5, skipped, chunks that were never written",
    "chunks.h5, blosc, 32001",
    "chunks.h5, blosc, save it with gzip",
    "links.h5, through, is a link to scan.h5",
    "links.h5, circle, no array of numbers",
    "links.h5, g/virtual, virtual dataset",
    "links.h5, g/flags, booleans",
    "packed.nc, filled, readMasked",
    "packed.nc, t, no array of numbers",
    "three-planes.tif, '', slices or channels",
    "cmyk.tif, '', CMYK",
    "cmyk.jpg, '', CMYK",
    "animated.png, '', animated",
    "sparse73.mat, '', readSparse",
    "sparse-csr.npz, '', readSparse",
    "sparse.mtx, '', readSparse"
  })
  void refusalsNameTheirCause(String file, String array, String cause) {
    assertThatThrownBy(() -> read(format(file), array))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void eachFileOfThePeersReadsAsTheyStoredIt() {
    Path expected = TestData.real("misread/expected.npz");
    assertThat(SampleFiles.arrayNames(expected))
        .hasSize(19)
        .allSatisfy(
            name -> {
              Path path = expected.resolveSibling(name);
              double[] stored =
                  SampleFiles.readMasked(expected, name).unscaled().withNaNAs(-1).toMatrix().data;
              if (name.equals("room-to-grow.h5") || name.equals("skipped-frame.h5")) {
                assertThatThrownBy(() -> read(path, "g/x")).hasMessageContaining("never written");
              } else if (name.startsWith("sparse")) {
                assertThat(dense(SampleFiles.readSparse(path))).isEqualTo(stored);
              } else {
                Samples samples =
                    name.endsWith(".h5") ? read(path, "g/x") : SampleFiles.readMasked(path);
                assertThat(samples.unscaled().withNaNAs(-1).toMatrix().data)
                    .as(name)
                    .isEqualTo(stored);
              }
            });
  }

  @Test
  void aStackThatLacksOneOfItsFilesIsRefused() throws IOException {
    Files.copy(format("channels/c0.ome.tif"), folder.resolve("c0.ome.tif"));
    assertThatThrownBy(() -> SampleFiles.read(folder))
        .hasMessageContaining("'c1.ome.tif' is missing");
  }

  @Test
  void foreignFormatsAreNamedByTheirContent() throws IOException {
    Path dicom = Files.writeString(folder.resolve("IM0001"), "\0".repeat(128) + "DICM\2\0");
    assertThatThrownBy(() -> SampleFiles.read(dicom)).hasMessageContaining("it is DICOM");
    Path mgz = folder.resolve("brain");
    try (var out = new GZIPOutputStream(Files.newOutputStream(mgz))) {
      out.write(new byte[] {0, 0, 0, 1, 0, 0, 1, 0});
    }
    assertThatThrownBy(() -> SampleFiles.read(mgz)).hasMessageContaining("MGZ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"scaled.nii", "complex.nii.gz"})
  void niftiMayHaveBytesBehindItsVoxels(String name) throws IOException {
    Path padded = folder.resolve("padded.nii");
    try (InputStream in = ByteSource.of(format(name)).open()) {
      byte[] bytes = in.readAllBytes();
      Files.write(padded, Arrays.copyOf(bytes, bytes.length + 100));
    }
    assertThat(SampleFiles.read(padded).get(0)).isEqualTo(SampleFiles.read(format(name)).get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"filled", "unwritten"})
  void netCdfsMissingValuesAreAMask(String name) {
    assertThat(SampleFiles.readMasked(format("packed.nc"), name).withNaNAs(1).get(0))
        .containsExactly(0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"m.npy", "m.npz", "m.mat", "m.nii.gz", "m.tif"})
  void aMaskIsWrittenAndHasAWayBackIn(String name) {
    Path path = folder.resolve(name);
    Samples masked = Samples.ofImage(new float[][] {{1, 2}, {Float.NaN, 4}});
    SampleFiles.write(masked, path);
    assertThatThrownBy(() -> SampleFiles.read(path))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll("position 2", "SampleFiles.readMasked");
    assertThat(SampleFiles.readMasked(path).withNaNAs(3).get(0)).containsExactly(1, 2, 3, 4);
    assertThatThrownBy(() -> SampleFiles.write(masked.scaled(0.25), folder.resolve("m.png")))
        .hasMessageContaining("withNaNAs");
  }

  private static double[] dense(DMatrixSparseCSC matrix) {
    return DConvertMatrixStruct.convert(matrix, (DMatrixRMaj) null).data;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sparse-csr.npz",
        "sparse-csc.npz",
        "sparse-coo.npz",
        "sparse-dia.npz",
        "sparse.mtx",
        "sparse7.mat",
        "sparse73.mat"
      })
  void sparseMatricesAreRead(String name) {
    DMatrixSparseCSC matrix = SampleFiles.readSparse(format(name));
    assertThat(matrix.numRows).isEqualTo(3);
    assertThat(matrix.nz_length).isEqualTo(4);
    assertThat(dense(matrix)).containsExactly(0, 1.5, 0, 0, 2, 0, 0, -3, 0, 0, 0, 4);
  }

  @Test
  void aSymmetricMatrixIsCompletedAndNeverDense() throws IOException {
    String text =
        String.join(
            "\r\n",
            "%%MatrixMarket matrix coordinate real symmetric",
            "% note",
            "1000000 1000000 3",
            "900000 2 1.5",
            "1 1 7",
            "");
    Path path = Files.writeString(folder.resolve("large.txt"), text + "900000 2 1\r\n");
    DMatrixSparseCSC matrix = SampleFiles.readSparse(path);
    assertThat(matrix.nz_length).isEqualTo(3);
    assertThat(List.of(matrix.get(0, 0), matrix.get(899_999, 1), matrix.get(1, 899_999)))
        .containsExactly(7.0, 2.5, 2.5);
    Files.writeString(path, text);
    assertThatThrownBy(() -> SampleFiles.readSparse(path)).hasMessageContaining("truncated");
  }

  @Test
  void aResultOfSixteenBitsIsWrittenWithThem() {
    Samples source = SampleFiles.read(format("lzw.tif")).slice(1, 2);
    Path path = folder.resolve("result.png");
    SampleFiles.write(Noise.white(1e-7).addTo(source, 1), path);
    assertThat(SampleFiles.read(path).get(0)).isEqualTo(source.get(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"spaced.tif", "spaced.ome.tif"})
  void aTiffKeepsItsVoxelSizeAndItsBitsUnlessTheyWouldClip(String name) throws IOException {
    Samples source = SampleFiles.read(format(name));
    Samples result = Noise.white(1e-7).addTo(source.asVolume(), 1);
    Path path = folder.resolve("result.tif");
    SampleFiles.writeLike(result, path, format(name));
    assertThat(SampleFiles.read(path).toMatrix().data).isEqualTo(source.toMatrix().data);
    assertThat(Files.readString(path, StandardCharsets.ISO_8859_1))
        .contains("\nspacing=0.3\n", "\nunit=um\n");
    try (var in = ImageIO.createImageInputStream(path.toFile())) {
      ImageReader reader = jdkReader();
      reader.setInput(in);
      var fields = TIFFDirectory.createFromMetadata(reader.getImageMetadata(0));
      assertThat(fields.getTIFFField(BaselineTIFFTagSet.TAG_X_RESOLUTION).getAsDouble(0))
          .isEqualTo(10);
      assertThat(fields.getTIFFField(BaselineTIFFTagSet.TAG_Y_RESOLUTION).getAsDouble(0))
          .isEqualTo(8);
    }
    SampleFiles.writeLike(result.rescaled(0, 1e-4), path, format(name));
    assertThat(SampleFiles.read(path).get(1)[29]).isCloseTo(59 / 6.5535, within(0.01));
  }

  private static ImageReader jdkReader() {
    Iterator<ImageReader> readers = ImageIO.getImageReadersByFormatName("tiff");
    return Stream.generate(readers::next)
        .filter(reader -> reader.getClass().getModule().isNamed())
        .findFirst()
        .orElseThrow();
  }
}
