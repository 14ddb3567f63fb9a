package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.io.SampleFiles;
import java.nio.file.Path;

/** A new JVM up to its first map, to be timed from outside. */
public final class ColdStart {
  private ColdStart() {}

  public static void main(String[] arguments) {
    BayesRisk problem =
        BayesRisk.denoising(Moments.of(SampleFiles.read(Path.of(arguments[0]))), Noise.white(0.05));
    System.out.println("risk " + problem.minimumRisk(problem.optimalMap(4).rank()));
  }
}
