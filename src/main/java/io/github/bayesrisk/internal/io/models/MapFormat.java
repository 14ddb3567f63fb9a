package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.access.Access;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.Leverage;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.mixture.Component;
import io.github.bayesrisk.internal.mixture.Mixture;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.mixture.MixtureEstimator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** The arrays of a saved map, and of a mixture of maps. */
public final class MapFormat {
  private static final Access<MixtureEstimator, Mixture> MIXTURE =
      new Access<>(MixtureEstimator.class, Mixture.class);

  private MapFormat() {}

  public static ModelArchive.Builder add(
      ModelArchive.Builder archive, String suffix, LowRankMap map) {
    AffineMap content = Contents.MAP.open(map);
    return archive
        .text("input_unit", content.inputScale().unit().name())
        .number("input_magnitude" + suffix, content.inputScale().magnitude())
        .text("output_unit", content.outputUnit().name())
        .names("input_names", map.inputNames())
        .names("output_names", map.outputNames())
        .shape("input_shape", map.inputShape())
        .shape("output_shape", map.outputShape())
        .matrix("encoder" + suffix, map.encoder())
        .matrix("decoder" + suffix, map.decoder())
        .vector("bias" + suffix, map.bias());
  }

  public static ModelArchive.Builder addMixture(
      ModelArchive.Builder archive, MixtureEstimator mixture) {
    archive.text("description", mixture.description());
    List<Component> components = MIXTURE.open(mixture).components();
    double[] logWeights = new double[mixture.size()];
    for (int k = 0; k < logWeights.length; k++) {
      Component component = components.get(k);
      logWeights[k] = component.logWeight();
      add(archive, "_" + k, Contents.MAP.wrap(component.map()))
          .vector("squared_errors_" + k, component.squaredErrors().data)
          .vector("mean_" + k, component.mean().data)
          .matrix("whitening_" + k, component.whitening().toMatrix())
          .matrix("normals_" + k, component.normals())
          .matrix("error_root_" + k, component.errorRoot().get());
    }
    return archive.vector("log_weights", logWeights);
  }

  public static ModelArchive.Builder addIntervals(
      ModelArchive.Builder archive, PredictionIntervals intervals) {
    Leverage leverage = Contents.INTERVALS.open(intervals).leverage();
    if (leverage != null) {
      archive
          .matrix("leverage_centre", leverage.centre())
          .matrix("leverage_gains", leverage.gains())
          .matrix("leverage_directions", leverage.directions())
          .matrix("leverage_weights", leverage.weights());
    }
    return add(archive.text("description", intervals.map().description()), "", intervals.map())
        .integer("widens", leverage == null ? 0 : 1)
        .number("level", intervals.level())
        .vector("half_widths", intervals.halfWidths());
  }

  public static PredictionIntervals readIntervals(ModelArchive archive) throws IOException {
    var even =
        PredictionIntervals.of(
            read(archive, ""), archive.number("level"), archive.matrix("half_widths").data);
    return archive.version() < 3 || archive.integer("widens") == 0
        ? even
        : Contents.INTERVALS.wrap(
            Contents.INTERVALS
                .open(even)
                .with(
                    new Leverage(
                        archive.matrix("leverage_centre"),
                        archive.matrix("leverage_gains"),
                        archive.matrix("leverage_directions"),
                        archive.matrix("leverage_weights"))));
  }

  public static LowRankMap read(ModelArchive archive, String suffix) throws IOException {
    LowRankMap map =
        LowRankMap.of(archive.matrix("encoder" + suffix), archive.matrix("decoder" + suffix))
            .withBias(archive.matrix("bias" + suffix).data)
            .withShapes(archive.shape("input_shape"), archive.shape("output_shape"))
            .withDescription(archive.text("description"));
    if (archive.version() == 1) {
      return map;
    }
    var input =
        new Scale(
            Scale.Unit.valueOf(archive.text("input_unit")),
            archive.number("input_magnitude" + suffix));
    return Contents.MAP.wrap(
        Contents.MAP
            .open(map)
            .withNames(archive.names("input_names"), archive.names("output_names"))
            .withScales(input, Scale.Unit.valueOf(archive.text("output_unit"))));
  }

  public static MixtureEstimator readMixture(ModelArchive archive) throws IOException {
    List<Component> components = new ArrayList<>();
    for (double logWeight : archive.matrix("log_weights").data) {
      String suffix = "_" + components.size();
      int outputs = archive.shape("output_shape").size();
      DMatrixRMaj errorRoot =
          archive.version() == 1
              ? new DMatrixRMaj(0, outputs)
              : archive.matrix("error_root" + suffix);
      Expect.shape(Shape.of(outputs), "an error root's rows", Shape.of(errorRoot.numCols));
      components.add(
          Component.of(
              Contents.MAP.open(read(archive, suffix)),
              archive.matrix("squared_errors" + suffix),
              new Lazy<>(() -> errorRoot),
              archive.matrix("mean" + suffix),
              archive.matrix("whitening" + suffix),
              archive.matrix("normals" + suffix),
              logWeight));
    }
    return MIXTURE.wrap(new Mixture(components, archive.text("description")));
  }
}
