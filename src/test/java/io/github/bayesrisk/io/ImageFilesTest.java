package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.io.images.ImageFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageFilesTest {
  private static final String COLOURS = "0 20 40 60 80 100 120 140 160 180 200 220";

  @TempDir Path folder;

  private static Path image(String name) {
    return TestData.resource("images/" + name);
  }

  @ParameterizedTest
  @CsvSource({
    "grey.png, 2×2, 255, 0 129 200 255",
    "grey.tif, 2×2, 255, 0 129 200 255",
    "grey.bmp, 2×2, 255, 0 129 200 255",
    "colour.png, 2×2×3, 255, " + COLOURS,
    "colour.tif, 2×2×3, 255, " + COLOURS,
    "colour.bmp, 2×2×3, 255, " + COLOURS,
    "palette.png, 2×2×3, 255, " + COLOURS,
    "opaque.png, 2×2×3, 255, " + COLOURS,
    "alpha.png, 2×2×4, 255, 0 20 40 0 60 80 100 129 120 140 160 200 180 200 220 255",
    "grey-alpha.png, 2×2×2, 255, 0 0 129 200 200 129 255 255",
    "grey4-transparent.png, 2×2×2, 15, 0 15 5 0 10 15 15 15",
    "bits.png, 2×2, 1, 0 1 1 1",
    "deep.png, 2×2, 65535, 0 1 256 65535",
    "deep.tif, 2×2, 65535, 0 1 256 65535",
    "deep-deflated.tif, 2×2, 65535, 0 1 256 65535",
    "float.tif, 2×2, 1, -1.5 0 0.25 1000",
    "double.tif, 2×2, 1, -1.5 0 0.25 1000",
    "signed.tif, 2×2, 1, -1000 0 1 3000",
    "stack.tif, 2×2, 255, 0 129 200 255 255 126 55 0"
  })
  void storedValuesAreKept(String name, String shape, int white, String values) {
    Samples samples = SampleFiles.read(image(name));
    assertThat(samples.shape()).hasToString(shape);
    assertThat(samples.toMatrix().data)
        .isEqualTo(
            Arrays.stream(values.split(" ", -1))
                .mapToDouble(value -> Double.parseDouble(value) / white)
                .toArray());
  }

  @Test
  void aJpegIsReadAndATruncatedOneRefused() throws IOException {
    assertThat(SampleFiles.read(image("grey.jpg")).get(0)).containsOnly(129 / 255.0);
    var jpeg = new ByteArrayOutputStream();
    ImageIO.write(Phantoms.generate(1, 200, 200, 1).toImage(0), "jpg", jpeg);
    Path cut =
        Files.write(folder.resolve("cut.jpg"), Arrays.copyOf(jpeg.toByteArray(), jpeg.size() / 2));
    assertThatThrownBy(() -> SampleFiles.read(cut)).hasMessageContainingAll("cut.jpg", "truncated");
  }

  @Test
  void aFolderIsReadInNaturalOrderPastWhatIsNoImage() throws IOException {
    List<String> names = List.of("scan.png", "Scan1.png", "scan2.PNG", "scan10.png");
    for (int i = 0; i < names.size(); i++) {
      SampleFiles.write(
          Samples.wrapPixels(new byte[] {(byte) i}, Shape.of(1, 1)), folder.resolve(names.get(i)));
    }
    for (String other : List.of("._scan1.png", ".DS_Store", "notes.txt", "Thumbs.db")) {
      Files.writeString(folder.resolve(other), "no image");
    }
    Files.createDirectory(folder.resolve("old.png"));
    assertThat(SampleFiles.read(folder).unscaled().toMatrix().data).containsExactly(0, 1, 2, 3);
    Files.copy(image("grey.png"), folder.resolve("scan3.png"));
    assertThatThrownBy(() -> SampleFiles.read(folder))
        .hasMessageContaining("scan3.png is 2×2 (height × width), but scan.png is 1×1");
  }

  @Test
  void greyColourAndDepthsMixInAFolder() throws IOException {
    for (String name : List.of("alpha.png", "deep.png", "grey.bmp")) {
      Files.copy(image(name), folder.resolve(name));
    }
    Samples samples = SampleFiles.read(folder);
    assertThat(Arrays.copyOfRange(samples.get(1), 4, 8))
        .containsExactly(1 / 65535.0, 1 / 65535.0, 1 / 65535.0, 1);
    assertThat(Arrays.copyOfRange(samples.get(2), 4, 8))
        .containsExactly(129 / 255.0, 129 / 255.0, 129 / 255.0, 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"grey.png", "colour.png", "alpha.png", "grey-alpha.png", "deep.png", "stack.tif"})
  void writtenImagesReadBackAndNeverMixWithOldOnes(String name) {
    Samples samples = SampleFiles.read(image(name));
    Path out = folder.resolve("out");
    SampleFiles.write(samples, out);
    assertClose(SampleFiles.read(out).toMatrix(), samples.toMatrix(), 0);
    assertThatThrownBy(() -> SampleFiles.write(samples, out))
        .hasMessageContaining("already holds images");
  }

  @Test
  void imagesOfMixedSizesAreReadOneAtATimeAndWrittenUnderTheirNames() throws IOException {
    for (String name : List.of("colour.bmp", "grey.jpg", "stack.tif")) {
      Files.copy(image(name), folder.resolve(name));
    }
    SampleFiles.write(Phantoms.generate(1, 9, 7, 1), folder.resolve("tall.png"));
    assertThatThrownBy(() -> SampleFiles.read(folder)).hasMessageContaining("readEach");
    Map<String, Samples> images = SampleFiles.readEach(folder);
    images.forEach((name, samples) -> SampleFiles.write(samples, folder.resolve("out/" + name)));
    Map<String, Samples> copies = SampleFiles.readEach(folder.resolve("out"));
    assertThat(copies.keySet()).containsExactly("colour.bmp", "grey.jpg", "stack.tif", "tall.png");
    copies.forEach((name, copy) -> assertClose(copy.toMatrix(), images.get(name).toMatrix(), 0));

    Files.writeString(folder.resolve("tall.png"), "damaged");
    assertThat(images.toString()).startsWith("4 images in");
    assertThat(images.entrySet().iterator().next().getValue().shape()).isEqualTo(Shape.of(2, 2, 3));
    assertThatThrownBy(() -> images.get("tall.png")).hasMessageContaining("tall.png");
  }

  @Test
  void aFolderIsNotReadUntilItsWritingIsComplete() throws IOException {
    Samples images = Phantoms.generate(3, 8, 8, 1);
    // A process that is killed leaves the folder as it is at this moment.
    Samples failing =
        Samples.streamed(
            3,
            images.shape(),
            images.encoding(),
            first ->
                count -> {
                  assertThatThrownBy(() -> SampleFiles.read(folder))
                      .hasMessageContaining("incomplete");
                  throw new IllegalStateException("stopped");
                });
    assertThatThrownBy(() -> SampleFiles.write(failing, folder)).hasMessage("stopped");
    assertThat(folder).isEmptyDirectory();

    Path drafts = Files.createDirectory(folder.resolve(ImageFiles.DRAFTS));
    Files.copy(image("grey.png"), drafts.resolve("7.png"));
    SampleFiles.write(images, folder);
    assertClose(SampleFiles.read(folder).toMatrix(), images.toMatrix(), 0);
    Files.createDirectory(drafts);
    assertThatThrownBy(() -> SampleFiles.readEach(folder)).hasMessageContaining("incomplete");
  }

  @Test
  void pixelsMixWithFloatsOnlyOnTheirOwnScale() throws IOException {
    Files.copy(image("grey.png"), folder.resolve("a.png"));
    SampleFiles.write(
        Samples.of(matrix(1, 0, 0.25, 0.5, 1), Shape.of(2, 2)), folder.resolve("b.tif"));
    assertThat(SampleFiles.read(folder).get(1)).containsExactly(0, 0.25, 0.5, 1);
    Files.copy(image("float.tif"), folder.resolve("c.tif"));
    assertThatThrownBy(() -> SampleFiles.read(folder))
        .hasMessageContainingAll("scale", "a.png", "c.tif");
  }

  @Test
  void valuesFromMinusOneToOneAreNoPicture() {
    Samples signed = Samples.of(matrix(1, -1, -0.6, 0.2, 1), Shape.of(2, 2));
    Path path = folder.resolve("a.png");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SampleFiles.write(signed, path))
        .withMessageContainingAll("scale", "rescaled");
    SampleFiles.write(signed.rescaled(-1, 1), path);
    assertThat(SampleFiles.read(path).unscaled().get(0)).containsExactly(0, 51, 153, 255);
  }

  @Test
  void overshootIsClippedButAnotherScaleIsRefused() {
    Path path = folder.resolve("a.png");
    SampleFiles.write(Samples.of(matrix(1, -0.2, 0.4, 1.3), Shape.of(1, 3)), path);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> SampleFiles.write(Samples.of(matrix(1, 0, 100, 255), Shape.of(1, 3)), path))
        .withMessageContaining("rescale");
    assertThat(SampleFiles.read(path).unscaled().get(0)).containsExactly(0, 102, 255);
  }
}
