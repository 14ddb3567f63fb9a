package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.examples.MriReconstruction;
import io.github.bayesrisk.io.SampleFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each page's Java snippets, in order, in a JShell with the project's start-up imports. */
class DocumentationTest {
  private static final Pattern SNIPPET = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

  @TempDir Path folder;

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(
              Stream.of(Path.of("README.md")), docs.filter(page -> page.toString().endsWith(".md")))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everySnippetRunsAndEveryLinkLeadsSomewhere(Path page) throws IOException {
    String text = Files.readString(page);
    Pattern.compile("]\\(([^)#:]+)[)#]")
        .matcher(text)
        .results()
        .forEach(link -> assertThat(page.resolveSibling(link.group(1))).exists());
    List<String> snippets = SNIPPET.matcher(text).results().map(match -> match.group(1)).toList();
    if (snippets.isEmpty()) {
      return;
    }
    assumeTrue(!page.endsWith("networks.md") || NeedsPyTorch.Platform.hasBinaries());
    writeTheFilesThatThePagesMention();
    try (JShell shell = JShell.builder().executionEngine("local").build()) {
      shell.addToClasspath(System.getProperty("java.class.path"));
      run(
          shell,
          "import java.nio.file.*; import java.util.*; import java.util.stream.*;"
              + Files.readString(Path.of("src/jshell/imports.jsh")));
      String prefix = "Path.of(\"" + folder.toString().replace('\\', '/') + "/";
      snippets.forEach(snippet -> run(shell, snippet.replace("Path.of(\"", prefix)));
    }
  }

  /** Feeds lines as the real shell does: whatever is complete at the end of a line is run. */
  private static void run(JShell shell, String source) {
    String pending = "";
    for (String line : source.lines().toList()) {
      pending += line + "\n";
      var next = shell.sourceCodeAnalysis().analyzeCompletion(pending);
      while (next.completeness().isComplete()) {
        evaluate(shell, next.source());
        pending = next.remaining();
        next = shell.sourceCodeAnalysis().analyzeCompletion(pending);
      }
    }
    assertThat(pending.replaceAll("//.*", "")).as("an unfinished statement").isBlank();
  }

  private static void evaluate(JShell shell, String source) {
    for (SnippetEvent event : shell.eval(source)) {
      List<String> errors =
          shell.diagnostics(event.snippet()).map(error -> error.getMessage(Locale.ROOT)).toList();
      assertThat(event.status())
          .as("%s: %s", source, errors)
          .isIn(Snippet.Status.VALID, Snippet.Status.OVERWRITTEN);
      assertThat((Throwable) event.exception()).as(source).isNull();
    }
  }

  private void writeTheFilesThatThePagesMention() throws IOException {
    Samples.Split images = Phantoms.generate(700, 28, 28, 1).split(0.8);
    SampleFiles.write(
        Map.of("train_images", images.train(), "test_images", images.test()),
        folder.resolve("breastmnist.npz"));
    SampleFiles.write(images.test().slice(0, 20), folder.resolve("scans"));
    SampleFiles.write(images.test().slice(0, 20).asVolume(), folder.resolve("head.nii.gz"));
    SampleFiles.write(images.test().slice(0, 1), folder.resolve("photo.png"));
    SampleFiles.write(images.test().slice(0, 2), folder.resolve("photos"));
    Files.writeString(folder.resolve("kernel.csv"), "1,2,1\n2,4,2\n1,2,1\n");
    SampleFiles.write(images.test().slice(0, 6), folder.resolve("stack.tif"));
    SampleFiles.write(TestScenes.scene(Shape.volume(3, 3, 3)), folder.resolve("psf.tif"));
    SampleFiles.write(Map.of("frames", images.test()), folder.resolve("movie.mat"));
    Files.copy(TestData.resource("formats/scan.h5"), folder.resolve("raw.h5"));
    MriReconstruction.simulate(/* side= */ 32, folder);
    SampleFiles.write(Samples.of(gaussian(50, 6, 1)), folder.resolve("inputs.csv"));
    SampleFiles.write(Samples.of(gaussian(50, 4, 2)), folder.resolve("targets.csv"));
    List<String> ids = IntStream.range(0, 50).mapToObj(i -> "lot " + i).toList();
    Samples settings =
        Samples.of(gaussian(50, 3, 1))
            .withColumnNames(List.of("heat", "time", "speed"))
            .withRowLabels("id", ids);
    SampleFiles.write(settings, folder.resolve("settings.csv"));
    SampleFiles.write(settings.slice(0, 3), folder.resolve("new.csv"));
    SampleFiles.write(
        Samples.of(gaussian(50, 2, 2))
            .withColumnNames(List.of("yield", "cost"))
            .withRowLabels("id", ids),
        folder.resolve("results.csv"));
    Files.writeString(
        folder.resolve("weather.csv"), "date;rain;wind\n2020-01-01;1,5;3\n2020-01-02;0;4,25\n");
  }
}
