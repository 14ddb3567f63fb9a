package io.github.bayesrisk;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.io.SampleFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a JVM leaves behind when it is stopped, and what it does when it is restricted. */
class ProcessEndTest {
  @TempDir Path folder;

  @Test
  void theNextSaveClearsWhatAKilledOneLeft() throws Exception {
    Path path = Files.writeString(folder.resolve("model"), "old");
    Process killed = ChildJvm.start(List.of(), jar -> true, StalledSave.class, path.toString());
    try {
      awaitReady(killed);
    } finally {
      killed.destroyForcibly().waitFor();
    }
    assertThat(path).hasContent("old");
    assertThat(folder.toFile().list()).hasSizeGreaterThan(1);
    AtomicFile.write(path, out -> out.write('a'));
    assertThat(folder.toFile().list()).containsExactly("model");
  }

  @Test
  void aSaveThatIsGoingOnKeepsItsDraft() {
    Path path = folder.resolve("model");
    AtomicFile.write(
        path,
        out -> {
          AtomicFile.write(path, inner -> inner.write('a'));
          out.write('b');
        });
    assertThat(path).hasContent("b");
    assertThat(folder.toFile().list()).containsExactly("model");
  }

  @Test
  void aDecoderThatTheJvmDeniesGivesTheDocumentedException() throws Exception {
    // Before Java 23 the nearest thing is a JVM without that module.
    List<String> denial =
        Runtime.version().feature() >= 23
            ? List.of("--sun-misc-unsafe-memory-access=deny")
            : List.of("--limit-modules", "java.se");
    assertThat(
            ChildJvm.run(
                    denial,
                    jar -> true,
                    ReadTwice.class,
                    TestData.resource("formats/zstd.tif").toString())
                .lines())
        .hasSize(2)
        .allMatch(line -> line.contains("--sun-misc-unsafe-memory-access=allow"));
  }

  private static void awaitReady(Process process) throws IOException {
    BufferedReader output = process.inputReader(StandardCharsets.UTF_8);
    assertThat(output.readLine()).isEqualTo("ready");
  }

  static final class StalledSave {
    public static void main(String[] arguments) {
      AtomicFile.write(
          Path.of(arguments[0]),
          out -> {
            out.write(new byte[1 << 20]);
            System.out.println("ready");
            System.in.read();
          });
    }
  }

  static final class ReadTwice {
    public static void main(String[] arguments) {
      for (int i = 0; i < 2; i++) {
        try {
          SampleFiles.read(Path.of(arguments[0]));
        } catch (UncheckedIOException e) {
          System.out.println(e.getMessage());
        }
      }
    }
  }
}
