package io.github.bayesrisk.internal.heldout;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.Probes;
import io.github.bayesrisk.internal.lowrank.Problem;
import io.github.bayesrisk.internal.lowrank.Projection;
import io.github.bayesrisk.internal.lowrank.RootUpdate;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

/**
 * The errors of a posterior for each observation: as bars, as bars of linear quantities, and as
 * draws. All three come from one model, a sum of independent sources, each of which is a linear map
 * of white values. A draw is the estimate plus the error on one simulated signal (Hoffman and
 * Ribak, Astrophysical Journal 380, 1991).
 *
 * <p>The signal is mostly drawn from the samples' own covariance, since the errors on those have
 * the correlations of the errors on new ones. Their size is that of leaving samples out, and takes
 * one number. A weight for each sample would be finer, but with the covariance it would give the
 * samples away.
 */
public final class PosteriorErrors {
  /** The noise on the darkest input is taken to have at least this share of the usual variance. */
  private static final double LEAST_NOISE = 1e-4;

  /** What the size of an error follows, from one observation to the next. */
  private enum Cause {
    SIGNAL(0),
    NOISE(1),
    NEITHER(2);

    /** Its place among an observation's factors. */
    final int column;

    Cause(int column) {
      this.column = column;
    }
  }

  /** Where the rows of a source come in. */
  private enum Place {
    SIGNAL,
    INPUT,
    TARGET
  }

  /** One independent part of the error. Its root may overwrite the white rows. */
  private record Source(
      Cause cause, Place place, double share, Shape white, UnaryOperator<DMatrixRMaj> root) {}

  private final HeldOutErrors heldOut;
  private final Problem problem;
  private final Statement statement;
  private final Lazy<List<Source>> sources = new Lazy<>(this::findSources);

  /** Nothing is computed until it is asked for. */
  public PosteriorErrors(HeldOutErrors heldOut) {
    this.heldOut = heldOut;
    problem = heldOut.problem();
    statement = problem.statement();
  }

  /** The error bar of each value. */
  public Samples bars(Samples observations) {
    Samples inputs = problem.align(observations);
    double[][] variances = {
      heldOut.signalErrors(), heldOut.noiseErrors(), statement.targetVariances()
    };
    Projection target = statement.target();
    return target.label(scaledBars(inputs, target.shape(), variances, target::restore));
  }

  /** The error bar of each quantity. */
  public Samples bars(Samples observations, ForwardOperator quantities) {
    Samples inputs = problem.align(observations);
    Expect.shape(quantities.inputShape(), "the estimates", statement.target().shape());
    Shape shape = quantities.outputShape();
    double[][] variances = new double[Cause.values().length][shape.size()];
    for (Source source : sources.get()) {
      double[] own =
          Probes.variances(
              source.white(),
              Probes.forQuantities(statement),
              Shape.of(shape.size()),
              white ->
                  OperatorRows.apply(
                      quantities,
                      statement
                          .target()
                          .restore(errors(Map.of(source.place(), source.root().apply(white))))));
      Vectors.addScaled(variances[source.cause().column], source.share(), own);
    }
    return scaledBars(inputs, shape, variances, UnaryOperator.identity())
        .withUnit(Scale.Unit.NUMBERS);
  }

  /** From the variances that each cause gives on average. */
  private Samples scaledBars(
      Samples inputs, Shape shape, double[][] variances, UnaryOperator<DMatrixRMaj> toUserUnits) {
    ErrorScale scale = heldOut.scale();
    return inputs.mapBlocks(
        shape,
        rows -> {
          DMatrixRMaj centred = centred(rows);
          DMatrixRMaj factors =
              factors(centred, scale.varies() ? problem.optimum().estimate(centred) : null);
          DMatrixRMaj bars = Matrices.allocate(rows.numRows, shape.size());
          for (int i = 0; i < rows.numRows; i++) {
            double[] squares = new double[shape.size()];
            Vectors.addCombination(squares, Matrices.rows(factors, i, i + 1).data, variances);
            for (int j = 0; j < squares.length; j++) {
              bars.unsafe_set(i, j, Math.sqrt(squares[j]));
            }
          }
          return toUserUnits.apply(bars);
        });
  }

  /** One draw for each input. It depends only on the input, its index and the seed. */
  public Samples sample(Samples observations, long seed) {
    Samples inputs = problem.align(observations);
    // Outside the blocks, so that all threads can work on them.
    List<Source> all = sources.get();
    heldOut.scale();
    Projection target = statement.target();
    return target.label(
        inputs.mapBlocks(
            target.shape(),
            (first, rows) -> {
              DMatrixRMaj centred = centred(rows);
              DMatrixRMaj drawn = problem.optimum().estimate(centred);
              DMatrixRMaj factors = factors(centred, drawn);
              var draws = new Draws(Seeds.POSTERIOR, seed, first, rows.numRows);
              Map<Place, DMatrixRMaj> parts = new EnumMap<>(Place.class);
              for (Source source : all) {
                DMatrixRMaj own = source.root().apply(draws.white(source.white().size()));
                Matrices.scaleRows(
                    own, i -> Math.sqrt(source.share() * factors.get(i, source.cause().column)));
                parts.merge(source.place(), own, (sum, more) -> CommonOps_DDRM.add(sum, more, sum));
              }
              if (!parts.isEmpty()) {
                CommonOps_DDRM.addEquals(drawn, errors(parts));
              }
              return target.restore(Matrices.addToRows(drawn, statement.centreOf(target)));
            }));
  }

  private DMatrixRMaj centred(DMatrixRMaj rows) {
    return Matrices.subtractFromRows(
        statement.input().standardise(rows), statement.centreOf(statement.input()));
  }

  /** For each input, what the variance of each cause is multiplied by. */
  private DMatrixRMaj factors(DMatrixRMaj inputs, @Nullable DMatrixRMaj estimates) {
    ErrorScale scale = heldOut.scale();
    List<double[]> measures =
        estimates != null && scale.varies()
            ? Evidence.of(statement, inputs, estimates).measures()
            : List.of();
    double usual =
        statement.centred() || statement.noiseGrowth() == 0
            ? 0
            : Vectors.sum(
                statement.input().apply(Matrices.rowView(statement.moments().mean().value())).data);
    double[] sums = CommonOps_DDRM.sumRows(inputs, null).data;
    var factors = new DMatrixRMaj(inputs.numRows, Cause.values().length);
    factors.fill(1);
    for (int i = 0; i < inputs.numRows; i++) {
      double noise =
          Math.max(LEAST_NOISE, 1 + statement.noiseGrowth() * (sums[i] - usual) / inputs.numCols);
      factors.set(i, Cause.NOISE.column, noise);
      if (!measures.isEmpty()) {
        factors.set(i, Cause.SIGNAL.column, scale.at(scale.strength(measures.get(i), noise)));
      }
    }
    return factors;
  }

  /** The targets less their estimates, for rows that come in at one place or more. */
  private DMatrixRMaj errors(Map<Place, DMatrixRMaj> parts) {
    int count = parts.values().iterator().next().numRows;
    DMatrixRMaj errors =
        Objects.requireNonNullElseGet(
            parts.get(Place.TARGET), () -> Matrices.allocate(count, statement.target().size()));
    DMatrixRMaj inputs = parts.get(Place.INPUT);
    DMatrixRMaj signals = parts.get(Place.SIGNAL);
    if (signals != null) {
      CommonOps_DDRM.addEquals(errors, statement.target().apply(signals));
      DMatrixRMaj seen = statement.input().apply(signals);
      inputs = inputs == null ? seen : CommonOps_DDRM.add(inputs, seen, inputs);
    }
    if (inputs != null) {
      CommonOps_DDRM.subtractEquals(errors, problem.optimum().estimate(inputs));
    }
    return errors;
  }

  private List<Source> findSources() {
    HeldOutErrors.Shares shares = heldOut.shares();
    SignalMoments moments = statement.moments();
    Shape targets = statement.target().shape();
    List<Source> all = new ArrayList<>();
    if (moments.hasExplicit() && shares.explicit() > 0) {
      addRoot(all, Place.SIGNAL, shares.explicit(), moments.explicit().root(true));
    }
    if (!statement.centred()) {
      addRoot(all, Place.SIGNAL, shares.mean(), Matrices.rowView(moments.mean().value()));
    }
    statement
        .implicit()
        .roots()
        .forEach(
            root ->
                all.add(
                    new Source(
                        Cause.SIGNAL, Place.SIGNAL, shares.implicit(), moments.shape(), root)));
    if (shares.limit() > 0) {
      RootUpdate update = heldOut.interpolation().orElseThrow();
      all.add(
          new Source(
              Cause.SIGNAL,
              Place.TARGET,
              shares.limit(),
              Shape.of(update.size()),
              update::residuals));
    }
    all.add(
        new Source(Cause.SIGNAL, Place.TARGET, shares.white(), targets, UnaryOperator.identity()));
    double[] deviations = Arrays.stream(statement.unexplained()).map(Math::sqrt).toArray();
    if (Vectors.max(deviations) > 0) {
      DMatrixRMaj correlation = heldOut.correlation();
      double[] shared = Matrices.columnSquaredNorms(correlation);
      double[] own =
          Vectors.of(shared.length, j -> deviations[j] * Math.sqrt(Math.max(0, 1 - shared[j])));
      addRoot(
          all,
          Place.TARGET,
          shares.explicit(),
          Matrices.scaleColumns(correlation.copy(), deviations));
      all.add(
          new Source(
              Cause.SIGNAL,
              Place.TARGET,
              shares.explicit(),
              targets,
              rows -> Matrices.scaleColumns(rows, own)));
    }
    addNoise(all, Cause.NOISE, Place.INPUT, statement.noise(), statement.input().shape());
    addNoise(all, Cause.NEITHER, Place.TARGET, statement.targetNoise(), targets);
    return all.stream().filter(source -> source.share() > 0).toList();
  }

  private static void addRoot(List<Source> all, Place place, double share, DMatrixRMaj root) {
    if (root.numRows > 0) {
      all.add(
          new Source(
              Cause.SIGNAL,
              place,
              share,
              Shape.of(root.numRows),
              rows -> Dense.multiply(rows, root)));
    }
  }

  private static void addNoise(
      List<Source> all, Cause cause, Place place, Noise noise, Shape shape) {
    NoiseCovariance covariance = noise.covarianceOn(shape);
    all.add(
        new Source(
            cause, place, Math.signum(covariance.rootMeanVariance()), shape, covariance::colour));
  }
}
