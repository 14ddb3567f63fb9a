package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ij.ImagePlus;
import ij.io.Opener;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each file in {@code formats} holds 0, 1, 2 and so on, in the order in which we must give them.
 */
class ScientificFormatsTest {
  @TempDir Path folder;

  private static Path format(String name) {
    return TestData.resource("formats/" + name);
  }

  private static double[] ramp(int length) {
    return IntStream.range(0, length).asDoubleStream().toArray();
  }

  private static Samples ramp(int count, Shape shape) {
    return Samples.wrap(DMatrixRMaj.wrap(count, shape.size(), ramp(count * shape.size())), shape);
  }

  @ParameterizedTest
  @CsvSource({
    "lzw.tif,, 2, 5×6",
    "packbits.tif,, 2, 5×6",
    "tiled.tif,, 1, 17×18×5 (image)",
    "ome.tif,, 3, 5×6×2",
    "frames.tif,, 2, 3×5×6 (volume)",
    "scaled.nii,, 2, 3×4×5 (volume)",
    "complex.nii.gz,, 1, 3×4×5×2 (volume)",
    "version6.mat, x, 2, 3×4",
    "version7.mat, scan.kspace, 2, 3×4×2",
    "version73.mat, x, 2, 3×4",
    "version73.mat, scan.kspace, 2, 3×4×2",
    "chunks.h5, grows_last, 4, 3×4",
    "chunks.h5, has_room, 4, 3×4",
    "chunks.h5, fixed_skipped, 4, 1",
    "chunks.h5, bitshuffle, 1, 157",
    "chunks.h5, filter_skipped, 4, 3×4",
    "links.h5, g/relative, 4, 3×4",
    "packed.nc, packed, 2, 3",
    "packed.nc, unsigned, 1, 3",
    "three-slices.tif,, 3, 5×6",
    "cube.tif,, 3, 3×3",
    "channels-last.tif,, 2, 5×6×2",
    "twelve-bits.tif,, 2, 5×6",
    "palette.ome.tif,, 1, 5×6",
    "signed.tif,, 2, 5×6",
    "bands-as-images.tif,, 1, 5×6×3",
    "channels/c0.ome.tif,, 2, 5×6×2",
    "channels/c1.ome.tif,, 2, 5×6×2",
    "channels,, 2, 5×6×2",
    "scan.h5, x, 2, 3×4",
    "scan.h5, /scan/kspace, 2, 3×4×2"
  })
  void valuesAndAxesAreKept(String file, String array, int count, String shape) {
    Samples samples =
        array == null ? SampleFiles.read(format(file)) : SampleFiles.read(format(file), array);
    assertThat(samples.shape()).hasToString(shape);
    assertThat(samples.unscaled().toMatrix().data).isEqualTo(ramp(count * samples.shape().size()));
  }

  @Test
  void ordinaryFilesReadAsThePeersStoredThem() {
    Path expected = TestData.real("files/expected.npz");
    assertThat(SampleFiles.arrayNames(expected))
        .hasSize(15)
        .allSatisfy(
            name -> {
              Samples actual = SampleFiles.read(expected.resolveSibling(name));
              Samples stored = SampleFiles.read(expected, name);
              assertThat(actual.shape().dimensions()).isEqualTo(stored.shape().dimensions());
              assertThat(actual.shape().hasSpatialAxes()).isTrue();
              assertThat(actual.unscaled().toMatrix().data)
                  .as(name)
                  .isEqualTo(stored.unscaled().toMatrix().data);
            });
  }

  @ParameterizedTest
  @CsvSource({"version6.mat, scan.kspace", "version73.mat, scan.kspace", "scan.h5, scan/kspace"})
  void onlyNumbersAreListedAndOtherNamesAreRefused(String file, String nested) {
    assertThat(SampleFiles.arrayNames(format(file))).containsExactlyInAnyOrder("x", nested);
    assertThatThrownBy(() -> SampleFiles.read(format(file)))
        .hasMessageContainingAll("name one of", nested);
    for (String name : List.of("note", "scan", "absent", "x/y", "absent/y", "")) {
      assertThatThrownBy(() -> SampleFiles.read(format(file), name))
          .hasMessageContainingAll("no array of numbers named", nested);
    }
  }

  @Test
  void whatIsNotSupportedIsNamed() {
    assertThatThrownBy(() -> SampleFiles.read(format("lzma.tif")))
        .hasMessageContaining("LZMA, is not supported");
    assertThatThrownBy(() -> SampleFiles.read(format("scan.h5"), "other"))
        .hasMessageContaining("link to other.h5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lzw.tif", "frames.tif", "ome.tif", "scaled.nii", "complex.nii.gz"})
  void aTruncatedFileNeverGivesFewerSamples(String name) throws IOException {
    byte[] whole = Files.readAllBytes(format(name));
    double[] expected = SampleFiles.read(format(name)).toMatrix().data;
    for (int length = 0; length < whole.length; length += 13) {
      try {
        Path cut = Files.write(folder.resolve(name), Arrays.copyOf(whole, length));
        assertThat(SampleFiles.read(cut).toMatrix().data).isEqualTo(expected);
      } catch (UncheckedIOException e) {
        assertThat(e).hasMessageContaining(name);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.npy", "a.npz", "a.mat", "a.nii", "a.nii.gz"})
  void complexValuesAreWrittenBack(String name) {
    Samples complex = ramp(2, Shape.image(3, 4, 2));
    SampleFiles.writeComplex(complex, folder.resolve(name));
    Samples read = SampleFiles.read(folder.resolve(name));
    assertThat(read.shape()).isEqualTo(complex.shape());
    assertThat(read.toMatrix().data).isEqualTo(ramp(48));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleFiles.writeComplex(ramp(1, Shape.of(3, 4)), folder.resolve(name)))
        .withMessageContaining("last axis of two");
  }

  @Test
  void aResultTakesTheGeometryOfItsSource() throws IOException {
    Path source = format("scaled.nii");
    Path result = folder.resolve("result.nii");
    SampleFiles.writeLike(ramp(1, Shape.volume(3, 4, 5)), result, source);
    // pixdim, and then the two codes, the quaternion and the sform, by nifti1.h.
    for (int[] range : new int[][] {{76, 108}, {252, 328}}) {
      assertThat(Arrays.copyOfRange(Files.readAllBytes(result), range[0], range[1]))
          .isEqualTo(Arrays.copyOfRange(Files.readAllBytes(source), range[0], range[1]));
    }
    assertThat(SampleFiles.read(result).get(0)).isEqualTo(ramp(60));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleFiles.writeLike(ramp(1, Shape.volume(5, 4, 3)), result, source))
        .withMessageContaining("3×4×5");
  }

  @Test
  void imageJOpensFloatAnd16BitStacks() {
    Path path = folder.resolve("stack.tif");
    Samples volumes = ramp(2, Shape.volume(3, 4, 5, 2));
    SampleFiles.write(volumes.scaled(-0.5), path);
    ImagePlus floats = new Opener().openImage(path.toString());
    assertThat(floats.getBitDepth()).isEqualTo(32);
    assertThat(floats.getDimensions()).containsExactly(5, 4, 2, 3, 2);
    assertThat(floats.getStack().getProcessor(floats.getStackIndex(2, 3, 2)).getf(4, 3))
        .isEqualTo(-239 / 2f);

    SampleFiles.write16Bit(ramp(1, Shape.volume(3, 4, 5)).scaled(1 / 51.0), path);
    ImagePlus counts = new Opener().openImage(path.toString());
    assertThat(counts.getBitDepth()).isEqualTo(16);
    assertThat(counts.getDimensions()).containsExactly(5, 4, 1, 3, 1);
    assertThat(counts.getStack().getProcessor(2).get(1, 0)).isEqualTo(21 * 65_535 / 51);
    assertThat(counts.getStack().getProcessor(3).get(4, 3)).isEqualTo(65_535);
  }

  @Test
  void countsStayCountsIn16BitsAndAnotherScaleIsRefused() {
    Path path = folder.resolve("stack.tif");
    SampleFiles.write16Bit(SampleFiles.read(format("lzw.tif")).unscaled(), path);
    assertThat(SampleFiles.read(path).unscaled().toMatrix().data).isEqualTo(ramp(60));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleFiles.write16Bit(ramp(2, Shape.of(5, 6)), path))
        .withMessageContaining("rescaled");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleFiles.write(ramp(2, Shape.of(5, 6)).scaled(1e37), path))
        .withMessageContaining("no 32-bit float");
    assertThat(SampleFiles.read(path).unscaled().toMatrix().data).isEqualTo(ramp(60));
  }

  @Property(tries = 25, seed = "1")
  void anyStackReadsBack(
      @ForAll @IntRange(min = 1, max = 20) int count,
      @ForAll @IntRange(min = 1, max = 3) int depth,
      @ForAll @IntRange(min = 1, max = 7) int width,
      @ForAll @IntRange(min = 1, max = 6) int channels,
      @ForAll boolean pixels,
      @ForAll boolean matlab)
      throws IOException {
    Shape shape = Shape.volume(depth, 3, width, channels);
    byte[] bytes = new byte[count * shape.size()];
    new SplittableRandom(bytes.length).nextBytes(bytes);
    Samples samples = pixels ? Samples.wrapPixels(bytes, shape) : ramp(count, shape);
    Path path = Files.createTempFile("stack", matlab ? ".mat" : ".tif");
    try {
      SampleFiles.write(samples, path);
      assertThat(SampleFiles.read(path).toMatrix().data).isEqualTo(samples.toMatrix().data);
    } finally {
      Files.delete(path);
    }
  }

  @Test
  void everyKindOfFileIsReadInsideAJar() throws IOException {
    Path jar = folder.resolve("resources.jar");
    List<String> names =
        List.of(
            "numpy/zip64.npz",
            "numpy/version1.npy",
            "images/grey.png",
            "images/grey.jpg",
            "formats/lzw.tif",
            "formats/scaled.nii",
            "formats/scan.h5",
            "formats/version7.mat");
    try (FileSystem inside = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      for (String name : names) {
        Files.createDirectories(inside.getPath(name).getParent());
        Files.copy(TestData.resource(name), inside.getPath(name));
      }
    }
    try (FileSystem inside = FileSystems.newFileSystem(jar)) {
      for (String name : names) {
        Function<Path, Samples> read =
            path ->
                name.matches(".*(h5|mat)") ? SampleFiles.read(path, "x") : SampleFiles.read(path);
        assertClose(
            read.apply(inside.getPath(name)).toMatrix(),
            read.apply(TestData.resource(name)).toMatrix(),
            0);
      }
      assertThat(SampleFiles.readEach(inside.getPath("images")))
          .containsOnlyKeys("grey.jpg", "grey.png");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "formats/lzw.tif",
        "formats/scaled.nii",
        "formats/scan.h5",
        "formats/version7.mat",
        "optimal-maps.csv"
      })
  void anInterruptIsNoDamage(String name) {
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> SampleFiles.read(TestData.resource(name)))
          .isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
