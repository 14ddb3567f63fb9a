package io.github.bayesrisk.eval;

import io.github.bayesrisk.design.MeasurementDesign;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** A plot of the risk against the number of measurements. */
public final class RiskPlot {
  private RiskPlot() {}

  /** Writes the risks of a design as a picture, in the format of the file's extension. */
  public static void write(MeasurementDesign.Choice chosen, Path path) {
    double[] risks = chosen.risks();
    var plot =
        new LinePlot(
                "How many are enough?",
                "candidates measured",
                "expected squared error",
                IntStream.rangeClosed(1, risks.length).toArray())
            .fallingTowardZero()
            .withManyPoints();
    plot.add("chosen", risks);
    plot.write(path);
  }
}
