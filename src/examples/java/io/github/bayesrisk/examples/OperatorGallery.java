package io.github.bayesrisk.examples;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.baseline.Tikhonov;
import io.github.bayesrisk.baseline.TotalVariation;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.ImageGrid;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.restore.Restoration;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Draws, for each operator, what it measures of a phantom and what Tikhonov, total variation, the
 * default optimal map and {@link Restoration} recover.
 */
public final class OperatorGallery {
  private static final int SIDE = 64;
  private static final int EXAMPLES = 200;
  private static final Shape SHAPE = Shape.of(SIDE, SIDE);

  private OperatorGallery() {}

  /** Writes {@code target/operators.png}. */
  public static void main(String[] arguments) {
    System.setProperty("java.awt.headless", "true");
    Samples phantoms = Phantoms.generate(3 + EXAMPLES, SIDE, SIDE, ExampleData.SEED);
    Samples shown = phantoms.slice(0, 1);
    Samples tuning = phantoms.slice(1, 3);
    Samples examples = phantoms.slice(3, phantoms.count());
    Noise noise = Noise.white(0.02);
    List<ImageGrid> grid = new ArrayList<>();
    operators()
        .forEach(
            (name, operator) -> {
              Samples observed = noise.addTo(operator.apply(shown), 1);
              Samples pairs = noise.addTo(operator.apply(tuning), 2);
              Samples row =
                  Samples.concat(
                      List.of(
                          shown,
                          picture(operator, observed),
                          Tikhonov.tunedOn(operator, pairs, tuning).apply(observed),
                          TotalVariation.tunedOn(operator, pairs, tuning).apply(observed),
                          BayesRisk.inverse(examples, operator, noise).posterior().apply(observed),
                          Restoration.of(operator, noise).apply(observed)));
              grid.add(
                  0, grid.isEmpty() ? ImageGrid.of(name, row) : grid.get(0).withRow(name, row));
            });
    grid.get(0).write(Path.of("target", "operators.png"));
  }

  private static Map<String, ForwardOperator> operators() {
    DMatrixRMaj motion = CommonOps_DDRM.identity(9);
    CommonOps_DDRM.divide(motion, 9);
    Map<String, ForwardOperator> operators = new LinkedHashMap<>();
    operators.put("GaussianBlur", GaussianBlur.of(SHAPE, 9, 1.6));
    operators.put("Convolution", Convolution.of(SHAPE, motion));
    operators.put("Inpainting.centralBox", Inpainting.centralBox(SHAPE, 14, 14));
    operators.put("Inpainting.randomPixels", Inpainting.randomPixels(SHAPE, 0.3, 1));
    operators.put("Downsampling.byArea", Downsampling.byArea(SHAPE, 4));
    operators.put("CompressedSensing", CompressedSensing.of(SHAPE, 625, 1));
    operators.put("FourierSampling.cartesian", FourierSampling.cartesian(SHAPE, 0.3, 0.08, 1));
    operators.put("FourierSampling.radial", FourierSampling.radial(SHAPE, 12));
    operators.put(
        "FourierSampling.annularSector", FourierSampling.annularSector(SHAPE, 0.05, 0.9, 0, 2.4));
    operators.put("Tomography", Tomography.parallelBeam(SHAPE, 12));
    return operators;
  }

  /** The mask, or else the observation, stretched to a square and to the full range of grey. */
  private static Samples picture(ForwardOperator operator, Samples observed) {
    var picture = new DMatrixRMaj(1, SHAPE.size());
    if (operator instanceof FourierSampling sampling) {
      boolean[] mask = sampling.mask();
      Arrays.setAll(picture.data, i -> mask[i] ? 1 : 0);
    } else {
      double[] values = observed.get(0);
      int width =
          observed.shape().isFlat() ? (int) Math.sqrt(values.length) : observed.shape().width();
      int height = values.length / width;
      Arrays.setAll(
          picture.data, i -> values[i / SIDE * height / SIDE * width + i % SIDE * width / SIDE]);
      CommonOps_DDRM.divide(picture, Math.max(1, CommonOps_DDRM.elementMax(picture)));
    }
    return Samples.of(picture, SHAPE);
  }
}
