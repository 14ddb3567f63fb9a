package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArrayFilesTest {
  private static final DMatrixRMaj ONE_TO_SIX = matrix(2, 1, 2, 3, 4, 5, 6);
  private static final Path EDGES = TestData.resource("numpy/edges.npz");

  @TempDir Path folder;

  @Test
  void everyTypeInEitherByteOrderGivesTheSameValues() {
    Path types = TestData.resource("numpy/types.npz");
    assertThat(SampleFiles.arrayNames(types))
        .hasSize(22)
        .allSatisfy(
            name ->
                assertClose(SampleFiles.read(types, name).unscaled().toMatrix(), ONE_TO_SIX, 0));
    assertThat(SampleFiles.read(types, "little_u1").get(0)[0]).isEqualTo(1 / 255.0);
    assertThat(SampleFiles.read(types, "little_u2").get(0)[0]).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"version1.npy", "version2.npy", "version3.npy", "zip64.npz"})
  void everyContainerGivesTheSameArray(String name) {
    assertClose(SampleFiles.read(TestData.resource("numpy/" + name)).toMatrix(), ONE_TO_SIX, 0);
  }

  @Test
  void edgeValuesAndLayoutsAreKept() {
    assertClose(SampleFiles.read(EDGES, "fortran").toMatrix(), ONE_TO_SIX, 0);
    assertThat(SampleFiles.read(EDGES, "fortran3").toMatrix().data)
        .isEqualTo(IntStream.range(0, 24).asDoubleStream().toArray());
    assertThat(SampleFiles.read(EDGES, "bool").get(0)).containsExactly(1, 0, 1);
    assertThat(SampleFiles.read(EDGES, "half").get(0)).containsExactly(-2.5, 65504, 0x1p-24);
    assertThat(SampleFiles.read(EDGES, "huge").get(0)).containsExactly(0x1p64, 0x1p63);
    assertThat(SampleFiles.read(EDGES, "negative").get(0)).containsExactly(-128, 127);
    assertClose(SampleFiles.read(EDGES, "labels").toMatrix(), matrix(3, 7, 8, 9), 0);
    assertThat(SampleFiles.read(EDGES, "none").count()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "objects, Python objects",
    "text, text",
    "records, structured",
    "scalar, single number",
    "nan, sample 1 is NaN at position 1",
    "absent, 'its arrays are bool, half'"
  })
  void whatIsNotSamplesIsRefusedByCause(String name, String cause) {
    assertThatThrownBy(() -> SampleFiles.read(EDGES, name))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll("edges.npz", cause);
  }

  @Test
  void anArchiveListsItsArraysWhenNoneIsNamed() {
    assertThatThrownBy(() -> SampleFiles.read(EDGES))
        .hasMessageContaining("name one of bool, half, huge");
    assertThatThrownBy(() -> SampleFiles.read(folder.resolve("absent.npy")))
        .hasMessageContaining("no such file");
  }

  @Test
  void readsIdxGzippedOrNot() throws IOException {
    byte[] idx = {0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 3, 1, 2, 3, 4, 5, 6};
    try (var out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("images-idx3-ubyte.gz")))) {
      out.write(idx);
    }
    for (Path path :
        List.of(
            Files.write(folder.resolve("images-idx3-ubyte"), idx),
            folder.resolve("images-idx3-ubyte.gz"))) {
      assertThat(SampleFiles.read(path).shape()).isEqualTo(Shape.of(1, 3));
      assertClose(SampleFiles.read(path).unscaled().toMatrix(), ONE_TO_SIX, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.npy", "a.NPZ", "a.csv", "a.tsv"})
  void whatIsWrittenReadsBackExactly(String name) {
    Samples pixels = Phantoms.generate(60, 30, 40, 1);
    for (Samples samples :
        List.of(
            pixels,
            pixels.unscaled(),
            Samples.of(gaussian(5000, 9, 1)),
            Samples.of(new float[][] {{0.1f, -3e30f}}),
            Samples.of(matrix(3, 0, 1, 2, 1, 2, 3, 2, 3, 4)),
            SampleFiles.read(TestData.resource("images/deep.png")))) {
      SampleFiles.write(samples, folder.resolve(name));
      assertClose(SampleFiles.read(folder.resolve(name)).toMatrix(), samples.toMatrix(), 0);
    }
  }

  @Test
  void aFaultFarIntoAFileIsPlacedRightly() throws IOException {
    Path path = folder.resolve("a.npy");
    SampleFiles.write(Samples.of(new DMatrixRMaj(50_000, 2)), path);
    byte[] bytes = Files.readAllBytes(path);
    Arrays.fill(bytes, bytes.length - 8, bytes.length, (byte) -1);
    Files.write(path, bytes);
    assertThatThrownBy(() -> SampleFiles.read(path))
        .hasMessageContaining("sample 49999 is NaN at position 1");
  }
}
