package io.github.bayesrisk.bench;

import io.github.bayesrisk.io.SampleFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** For each path on its input, prints the median seconds to read it and the sum of its values. */
public final class Readers {
  private static final long ROUND_NANOS = 400_000_000;
  private static final int MIN_READS = 3;

  private Readers() {}

  /** Answers src/bench/python/readers.py. */
  public static void main(String[] arguments) throws IOException {
    var paths = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = paths.readLine(); line != null; line = paths.readLine()) {
      Path path = Path.of(line);
      medianSeconds(path); // The warm-up.
      medianSeconds(path);
      double seconds = medianSeconds(path);
      double[] values = SampleFiles.read(path).unscaled().toMatrix().data;
      System.out.println(seconds + " " + Arrays.stream(values).sum());
    }
  }

  private static double medianSeconds(Path path) {
    List<Long> times = new ArrayList<>();
    long end = System.nanoTime() + ROUND_NANOS;
    while (times.size() < MIN_READS || System.nanoTime() < end) {
      long start = System.nanoTime();
      SampleFiles.read(path);
      times.add(System.nanoTime() - start);
    }
    Collections.sort(times);
    return times.get(times.size() / 2) / 1e9;
  }
}
