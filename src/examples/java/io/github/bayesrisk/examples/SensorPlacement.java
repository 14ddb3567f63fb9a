package io.github.bayesrisk.examples;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.design.MeasurementDesign;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.eval.RiskPlot;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import java.nio.file.Path;
import java.util.Collections;

/** Places sensors from examples, and draws them, their error and what they reconstruct. */
public final class SensorPlacement {
  private static final int SENSORS = 60;
  private static final int SHOWN = 6;

  private SensorPlacement() {}

  /** Takes the folder for the pictures. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments.length > 0 ? arguments[0] : ".");
    Samples.Split data = Phantoms.generate(500, 28, 28, 1).split(0.8);
    var everyPixel = Identity.of(data.train().shape());
    var chosen = MeasurementDesign.of(data.train(), everyPixel, Noise.white(0.02)).choose(SENSORS);
    RiskPlot.write(chosen, folder.resolve("sensor-risks.png"));

    Samples truth = data.test().slice(0, SHOWN);
    Samples readings = chosen.noise().addTo(chosen.operator().apply(truth), 2);
    ImageGrid.of("sensors", Samples.concat(Collections.nCopies(SHOWN, chosen.picture())))
        .withRow("truth", truth)
        .withRow(
            "estimate",
            BayesRisk.inverse(data.train(), chosen.operator(), chosen.noise()).estimate(readings))
        .write(folder.resolve("sensors.png"));
  }
}
