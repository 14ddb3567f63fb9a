package io.github.bayesrisk.bench;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import io.github.bayesrisk.io.SampleFiles;
import io.github.bayesrisk.io.TableFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Our side of tables.py, which writes the tables into a folder and scores what is left there. */
public final class Tables {
  private static final int TIMED_ROUNDS = 30;

  private Tables() {}

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    int seeds = Integer.parseInt(arguments[1]);
    List<Samples.Pairs> tables = new ArrayList<>();
    for (int seed = 0; seed < seeds; seed++) {
      Samples inputs = SampleFiles.read(folder.resolve("x" + seed + ".csv"));
      Samples targets = SampleFiles.read(folder.resolve("y" + seed + ".csv"));
      tables.add(new Samples.Pairs(inputs, targets));
      CrossValidation fit = CrossValidation.fromPairs(inputs, targets, 1);
      Samples predicted =
          fit.intervals(0.95).predict(SampleFiles.read(folder.resolve("new" + seed + ".npy")));
      SampleFiles.write(predicted, folder.resolve("predicted" + seed + ".npy"));
      System.out.print(fit.rank() + " ");
    }
    double[] seconds = new double[TIMED_ROUNDS];
    for (int round = 0; round < seconds.length; round++) {
      long start = System.nanoTime();
      tables.forEach(
          pairs ->
              Objects.requireNonNull(
                  CrossValidation.fromPairs(pairs.inputs(), pairs.targets(), 1).map()));
      seconds[round] = Scale.since(start) / seeds;
    }
    Arrays.sort(seconds);
    System.out.println(seconds[TIMED_ROUNDS / 2]);
    for (String name : Arrays.asList(arguments).subList(2, arguments.length)) {
      TableFormat format = TableFormat.auto().withMissingCellsFilled();
      long start = System.nanoTime();
      Samples filled = SampleFiles.read(folder.resolve(name + ".csv"), format);
      System.out.print(Scale.since(start) + " ");
      SampleFiles.write(filled, folder.resolve(name + ".npy"));
    }
  }
}
