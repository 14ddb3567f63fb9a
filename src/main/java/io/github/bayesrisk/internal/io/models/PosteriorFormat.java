package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.ErrorScale;
import io.github.bayesrisk.internal.heldout.HeldOutErrors;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of a saved posterior: its problem, from which it is solved again, and a few numbers
 * for the held-out errors that its samples showed.
 */
public final class PosteriorFormat {
  /** Where the input and the target come from. */
  private enum Sides {
    /** The signal, for both. */
    SIGNAL,
    /** The operator gives the input. */
    INVERSE,
    /** The operator gives the target. */
    FORWARD,
    /** The signal is an input and a target side by side. */
    PAIRS
  }

  private static final String SIGNAL_ERROR = "held_out_signal_error";

  private static final String SCALE = "error_scale";
  private static final String CORRELATION = "error_correlation";
  private static final String NOISE_GROWTH = "noise_growth";

  private PosteriorFormat() {}

  public static ModelArchive.Builder add(ModelArchive.Builder archive, HeldOutErrors heldOut) {
    Statement statement = heldOut.problem().statement();
    Projection input = statement.input();
    Projection target = statement.target();
    ForwardOperator operator = input.operator() != null ? input.operator() : target.operator();
    Sides sides =
        input.isPart()
            ? Sides.PAIRS
            : operator == null
                ? Sides.SIGNAL
                : input.operator() != null ? Sides.INVERSE : Sides.FORWARD;
    Optional<HeldOutErrors.Summary> summary = heldOut.summary();
    MomentsFormat.add(archive, statement.moments())
        .text("problem", statement.name())
        .text("sides", sides.name())
        .integer("affine", statement.centred() ? 1 : 0)
        .number("ridge", statement.ridge())
        .number(NOISE_GROWTH, statement.noiseGrowth())
        .vector(
            SIGNAL_ERROR,
            summary.stream().mapToDouble(HeldOutErrors.Summary::signalError).toArray());
    summary.ifPresent(
        each ->
            archive
                .vector(SCALE, each.scale().orElseThrow().toNumbers())
                .matrix(CORRELATION, each.correlation()));
    addSide(archive, "observed", input, statement.noise());
    addSide(archive, "target", target, statement.targetNoise());
    return operator == null ? archive : OperatorFormat.add(archive, operator);
  }

  private static void addSide(
      ModelArchive.Builder archive, String name, Projection side, Noise noise) {
    archive
        .shape(name + "_shape", side.shape())
        .text(name + "_unit", side.unit().name())
        .names(name + "_names", side.names())
        .vector(name + "_gains", side.gains());
    NoiseFormat.add(archive, name + "_noise", noise, side.shape());
  }

  public static Posterior read(ModelArchive archive, @Nullable ForwardOperator given)
      throws IOException {
    SignalMoments moments = MomentsFormat.read(archive);
    Sides sides = Sides.valueOf(archive.text("sides"));
    ForwardOperator operator =
        sides == Sides.INVERSE || sides == Sides.FORWARD
            ? OperatorFormat.read(archive, given)
            : null;
    Projection input =
        side(
            archive,
            "observed",
            sides == Sides.INVERSE ? operator : null,
            sides == Sides.PAIRS ? 0 : -1);
    Projection target =
        side(
            archive,
            "target",
            sides == Sides.FORWARD ? operator : null,
            sides == Sides.PAIRS ? input.size() : -1);
    int size =
        sides == Sides.PAIRS
            ? input.size() + target.size()
            : sides == Sides.FORWARD ? input.size() : target.size();
    Expect.shape(Shape.of(size), "the moments' samples", moments.shape());
    var statement =
        new Statement(
            archive.text("problem"),
            moments,
            input,
            NoiseFormat.read(archive, "observed_noise"),
            archive.version() < 3 ? 0 : archive.number(NOISE_GROWTH),
            target,
            NoiseFormat.read(archive, "target_noise"),
            Require.nonNegative("ridge", archive.number("ridge")),
            archive.integer("affine") != 0);
    return Contents.PROBLEM
        .wrap(new HeldOutErrors(new Problem(statement), summary(archive, target.size())))
        .posterior();
  }

  private static Optional<HeldOutErrors.Summary> summary(ModelArchive archive, int targets)
      throws IOException {
    double[] known = archive.matrix(SIGNAL_ERROR).data;
    if (known.length == 0) {
      return Optional.empty();
    }
    double error = Require.nonNegative("the held-out error", known[0]);
    if (archive.version() < 3) {
      return Optional.of(
          new HeldOutErrors.Summary(error, Optional.empty(), new DMatrixRMaj(0, targets)));
    }
    DMatrixRMaj correlation = archive.matrix(CORRELATION);
    Require.within("the width of the errors' correlation", correlation.numCols, targets, targets);
    return Optional.of(
        new HeldOutErrors.Summary(
            error, Optional.of(ErrorScale.fromNumbers(archive.matrix(SCALE).data)), correlation));
  }

  private static Projection side(
      ModelArchive archive, String name, @Nullable ForwardOperator operator, int firstValue)
      throws IOException {
    Shape shape = archive.shape(name + "_shape");
    if (operator != null) {
      Expect.shape(operator.outputShape(), "the " + name + " samples", shape);
    }
    double[] gains = archive.matrix(name + "_gains").data;
    Arrays.stream(Require.finite("the gains", gains, gains.length == 0 ? 0 : shape.size()))
        .forEach(gain -> Require.positive("a gain", gain));
    return new Projection(
        shape,
        Scale.Unit.valueOf(archive.text(name + "_unit")),
        archive.names(name + "_names"),
        operator,
        firstValue,
        gains);
  }
}
