package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.internal.access.Access;
import io.github.bayesrisk.internal.covariance.Calibration;
import io.github.bayesrisk.internal.covariance.ErrorTexture;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.local.Cascade;
import io.github.bayesrisk.internal.local.Classes;
import io.github.bayesrisk.internal.local.LocalModel;
import io.github.bayesrisk.internal.local.Neighbourhood;
import io.github.bayesrisk.internal.local.Origin;
import io.github.bayesrisk.internal.local.Round;
import io.github.bayesrisk.internal.local.Stage;
import io.github.bayesrisk.internal.local.Units;
import io.github.bayesrisk.mixture.LocalMaps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of saved local maps. Their start is a model of its own, which is stored beside them.
 */
public final class LocalFormat {
  private static final Access<LocalMaps, LocalModel> MAPS =
      new Access<>(LocalMaps.class, LocalModel.class);

  private static final String REFINES = "refines";

  private LocalFormat() {}

  /** The estimator that the maps start from, if there is one. */
  public static Optional<Estimator> startOf(LocalMaps maps) {
    return Optional.ofNullable(MAPS.open(maps).origin().start());
  }

  public static ModelArchive.Builder add(ModelArchive.Builder archive, LocalMaps maps) {
    Origin origin = MAPS.open(maps).origin();
    Cascade cascade = MAPS.open(maps).cascade();
    addSide(archive, "input", origin.input());
    addSide(archive, "output", origin.output());
    for (int i = 0; i < cascade.rounds().size(); i++) {
      Round round = cascade.rounds().get(i);
      Classes classes = round.stage().classes();
      archive
          .matrix("filters_" + i, classes.filters())
          .integer("components_" + i, classes.components())
          .matrix("splits_" + i, classes.splits())
          .floats("maps_" + i, Matrices.stack(round.stage().maps().toArray(DMatrixRMaj[]::new)))
          .matrix("weights_" + i, round.stage().weights())
          .number("length_" + i, round.length())
          .number("pull_" + i, round.pull());
    }
    return MomentsFormat.addSpectrum(archive, cascade.texture().spectrum())
        .integer(REFINES, origin.start() == null ? 0 : 1)
        .text("evidence", origin.evidence().name())
        .number("data_step_error", origin.startError())
        .integer("side", cascade.neighbourhood().side())
        .integer("levels", cascade.neighbourhood().levels())
        .integer("rounds", cascade.rounds().size())
        .vector("doubts", cascade.calibration().doubts())
        .vector("variances", cascade.calibration().variances())
        .number("error_before", cascade.startError())
        .number("error_after", cascade.error());
  }

  private static void addSide(ModelArchive.Builder archive, String name, Origin.Side side) {
    archive
        .shape(name + "_shape", side.shape())
        .text(name + "_unit", side.scale().unit().name())
        .number(name + "_magnitude", side.scale().magnitude())
        .vector(name + "_means", side.units().means())
        .vector(name + "_spreads", side.units().spreads());
  }

  /** With a start that the user gives. */
  public static LocalMaps readRefining(ModelArchive archive, Estimator start) throws IOException {
    if (!archive.has(REFINES) || archive.integer(REFINES) == 0) {
      throw new IOException(
          "it holds no local maps that refine a start: use ModelFiles.read(path)");
    }
    return read(archive, start);
  }

  /** With the start that the file holds, if it holds one. */
  public static LocalMaps read(ModelArchive archive, @Nullable Estimator start) throws IOException {
    if (start == null && archive.integer(REFINES) != 0) {
      throw new IOException(
          "it holds "
              + archive.text("description")
              + ", but that start could not be saved: use ModelFiles.readRefining(path, start)");
    }
    var origin =
        new Origin(
            start,
            Origin.Evidence.valueOf(archive.text("evidence")),
            side(archive, "input"),
            side(archive, "output"),
            archive.number("data_step_error"));
    Neighbourhood neighbourhood =
        new Neighbourhood(
            origin.factors(),
            origin.output().units().means().length,
            origin.input().units().means().length,
            (int) archive.integer("side"),
            (int) archive.integer("levels"));
    List<Round> rounds = new ArrayList<>();
    for (long i = 0, count = archive.integer("rounds"); i < count; i++) {
      rounds.add(round(archive, "_" + i, neighbourhood));
    }
    return MAPS.wrap(
        new LocalModel(
            origin,
            new Cascade(
                rounds,
                new Calibration(archive.matrix("doubts").data, archive.matrix("variances").data),
                new ErrorTexture(MomentsFormat.spectrum(archive, archive.shape("spectrum_shape"))),
                archive.number("error_before"),
                archive.number("error_after"))));
  }

  private static Origin.Side side(ModelArchive archive, String name) throws IOException {
    return new Origin.Side(
        archive.shape(name + "_shape"),
        new Scale(
            Scale.Unit.valueOf(archive.text(name + "_unit")), archive.number(name + "_magnitude")),
        new Units(archive.matrix(name + "_means").data, archive.matrix(name + "_spreads").data));
  }

  private static Round round(ModelArchive archive, String suffix, Neighbourhood neighbourhood)
      throws IOException {
    var classes =
        new Classes(
            archive.matrix("filters" + suffix),
            (int) archive.integer("components" + suffix),
            archive.matrix("splits" + suffix));
    DMatrixRMaj stack = archive.matrix("maps" + suffix);
    int rows = stack.numRows / classes.count();
    List<DMatrixRMaj> maps =
        IntStream.range(0, classes.count())
            .mapToObj(k -> Matrices.rows(stack, k * rows, (k + 1) * rows))
            .toList();
    return new Round(
        new Stage(neighbourhood, classes, maps, archive.matrix("weights" + suffix)),
        archive.number("length" + suffix),
        archive.number("pull" + suffix));
  }
}
