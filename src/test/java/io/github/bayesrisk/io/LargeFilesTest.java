package io.github.bayesrisk.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.ChildJvm;
import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeFilesTest {
  private static final int COLUMNS = 1_000_000;

  @TempDir Path folder;

  /** The child has no logger, as most users have none. */
  @Test
  void stacksLargerThanTheHeapStreamAndNothingIsPrinted() throws Exception {
    Samples pages = Samples.concat(Collections.nCopies(20, Phantoms.generate(100, 100, 100, 1)));
    SampleFiles.write16Bit(pages, folder.resolve("large.tif"));
    SampleFiles.write(pages.unscaled(), folder.resolve("large.nii"));
    assertThat(
            ChildJvm.run(
                List.of("-Xmx64m"), jar -> !jar.contains("log4j"), Stacks.class, folder.toString()))
        .isEmpty();
  }

  static final class Stacks {
    private Stacks() {}

    public static void main(String[] arguments) throws IOException {
      Path folder = Path.of(arguments[0]);
      Samples tiff = SampleFiles.read(folder.resolve("large.tif"));
      Samples nifti = SampleFiles.read(folder.resolve("large.nii"));
      Samples hdf5 = SampleFiles.read(TestData.resource("formats/large.h5"));
      assertThat(List.of(tiff, nifti, hdf5)).allMatch(Samples::isStreamed);
      Samples phantoms = Phantoms.generate(100, 100, 100, 1);
      assertThat(tiff.get(1234)).isEqualTo(phantoms.get(34));
      assertThat(nifti.get(1234)).isEqualTo(phantoms.unscaled().get(34));
      double[] last = hdf5.column(9999);
      assertThat(last[1234]).isEqualTo(7);
      assertThat(Arrays.stream(last).sum()).isEqualTo(7 + 2 * 1999);
      assertThat(SampleFiles.readEach(folder).keySet()).containsExactly("large.tif");
      SampleFiles.read(TestData.resource("formats/tiled.tif"));
      SampleFiles.write(
          SampleFiles.read(TestData.resource("formats/version7.mat"), "x"),
          folder.resolve("x.mat"));

      SampleFiles.write(phantoms, folder.resolve("large.tif"));
      assertThatThrownBy(() -> tiff.get(0)).hasMessageContaining("has changed");
    }
  }

  @Test
  void aTableOfAMillionColumnsTakesLittleMoreThanItsValues() throws Exception {
    String row = "0.1234,-5.678,".repeat(COLUMNS / 2 - 1) + "9,10\n";
    Path path = Files.writeString(folder.resolve("wide.csv"), row.repeat(5));
    ChildJvm.run(List.of("-Xmx160m"), jar -> true, WideTable.class, path.toString());
  }

  static final class WideTable {
    private WideTable() {}

    public static void main(String[] arguments) {
      Samples rows = SampleFiles.read(Path.of(arguments[0]));
      assertThat(rows.count()).isEqualTo(5);
      assertThat(rows.get(4)).hasSize(COLUMNS).startsWith(0.1234, -5.678).endsWith(9, 10);
    }
  }
}
