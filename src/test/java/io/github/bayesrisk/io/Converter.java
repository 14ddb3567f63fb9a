package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/**
 * Does the reading and writing for src/test/python/peers_agree.py. Each line of the input names a
 * way to write, a source, a target and perhaps an array or a geometry. It answers with a line.
 */
final class Converter {
  private Converter() {}

  public static void main(String[] arguments) throws IOException {
    var jobs = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
      try {
        convert(job.split("\t", -1));
        System.out.println();
      } catch (UncheckedIOException | IllegalArgumentException e) {
        System.out.println(e.getMessage().replace('\n', ' '));
      }
    }
  }

  private static void convert(String[] job) {
    Path source = Path.of(job[1]);
    Path target = Path.of(job[2]);
    Samples samples =
        job[3].isEmpty() || job[0].equals("like")
            ? SampleFiles.read(source)
            : SampleFiles.read(source, job[3]);
    switch (job[0]) {
      case "unscaled" -> SampleFiles.write(samples.unscaled(), target);
      case "volume" -> SampleFiles.write(samples.asVolume(), target);
      case "complex" -> SampleFiles.writeComplex(samples, target);
      case "16-bit" -> SampleFiles.write16Bit(samples, target);
      case "like" -> SampleFiles.writeLike(samples, target, Path.of(job[3]));
      default -> SampleFiles.write(samples, target);
    }
  }
}
