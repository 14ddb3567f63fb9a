package io.github.bayesrisk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs a class in a JVM of its own, for what depends on the heap or the class path. */
public final class ChildJvm {
  private ChildJvm() {}

  /** The output of a run that must succeed. */
  public static String run(
      List<String> options, Predicate<String> keepJar, Class<?> main, String... arguments)
      throws Exception {
    Process process = start(options, keepJar, main, arguments);
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  /** A run that the caller must see to its end. Its errors join its output. */
  public static Process start(
      List<String> options, Predicate<String> keepJar, Class<?> main, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());

    if (Runtime.version().feature() >= 24) {
      // As docs/files.md advises: the JVM itself warns about the Zstandard decoder.
      command.add("--sun-misc-unsafe-memory-access=allow");
    }
    command.addAll(options);
    String classPath =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(keepJar)
            .collect(Collectors.joining(File.pathSeparator));
    Collections.addAll(
        command, "--enable-native-access=ALL-UNNAMED", "-cp", classPath, main.getName());
    Collections.addAll(command, arguments);
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }
}
