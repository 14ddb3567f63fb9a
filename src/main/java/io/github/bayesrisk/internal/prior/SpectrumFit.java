package io.github.bayesrisk.internal.prior;

import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Eigenpairs;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.moments.Mean;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.moments.StationaryMoments;
import io.github.bayesrisk.internal.solve.Measurement;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.solve.Solver;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The stationary moments under which observations are likeliest, for any operator.
 *
 * <p>Each principal colour has a power law in the frequency, with one exponent below a knee and
 * another above it. They are found by Fisher scoring. The traces that it needs come from simulated
 * observations, so each step is five iterative solves (García-Cortés and others' Monte Carlo REML,
 * with the average information of Gilmour, Thompson and Cullis, Biometrics 51(4), 1995).
 */
final class SpectrumFit {
  /** The logarithm of the power is a combination of this many terms. */
  private static final int TERMS = 3;

  /** The frequency of the knee, as a share of the highest: details of about 20 pixels. */
  private static final double KNEE = 0.1;

  /** Where the data say nothing, power falls as 1 / frequency², as it does in photographs. */
  private static final double[] PRIOR = {0, -1, 0};

  /** Exponents are expected within about 1 of that. The level is free. */
  private static final double[] PRIOR_PRECISION = {0, 1, 1};

  private static final int MAX_STEPS = 25;

  /**
   * A step changes no power by more than e to this, and the search ends below a hundredth of it.
   */
  private static final double LONGEST_STEP = 3;

  /**
   * A step that would raise the log-likelihood by less than this is within the data's own scatter.
   */
  private static final double WORTHWHILE = 0.5;

  private static final double TOLERANCE = 1e-5;

  /** Simulated observations have about this many values, so that their scatter is small. */
  private static final int SIMULATED_VALUES = 1 << 15;

  /**
   * No colour starts weaker than this share of the strongest, nor the signal than this of the
   * noise.
   */
  private static final double WEAKEST = 1e-6;

  private final Measurement measurement;
  private final DMatrixRMaj observed;
  private final FrequencyBins bins;
  private final double[] populations;
  private final double[][] terms;
  private final DMatrixRMaj colours;

  /** A row of coefficients for each colour. */
  private final DMatrixRMaj coefficients;

  private SpectrumFit(Measurement measurement, DMatrixRMaj observed) {
    this.measurement = measurement;
    this.observed = observed;
    Shape shape = measurement.operator().inputShape();
    bins = FrequencyBins.smooth(shape);
    populations = bins.populations();
    double[] squares = Periodogram.squaredFrequencies(bins, bins.counts());
    terms =
        new double[][] {
          Vectors.of(squares.length, bin -> 1),
          Vectors.of(squares.length, bin -> Math.log(squares[bin])),
          Vectors.of(squares.length, bin -> Math.log(squares[bin] + KNEE * KNEE))
        };
    int channels = shape.channels();
    DMatrixRMaj back = OperatorRows.adjoint(measurement.operator(), observed);
    Eigenpairs principal =
        new SymmetricEigen(
                Dense.columnGram(
                    DMatrixRMaj.wrap(back.getNumElements() / channels, channels, back.data)))
            .leading(channels);
    colours = principal.vectors();
    coefficients = new DMatrixRMaj(channels, TERMS);
    for (int c = 0; c < channels; c++) {
      System.arraycopy(PRIOR, 0, coefficients.data, c * TERMS, TERMS);
      double share = principal.value(0) > 0 ? principal.value(c) / principal.value(0) : 1;
      coefficients.set(c, 0, Math.log(Math.max(WEAKEST, share)));
    }
  }

  /** For these observations, which it overwrites, out of {@code count} in all. */
  static SignalMoments of(
      Measurement measurement, DMatrixRMaj observations, long count, Scale.Unit unit) {
    Shape shape = measurement.operator().inputShape();
    double[] means = removeMeans(measurement, observations);
    var fit = new SpectrumFit(measurement, observations);
    Spectrum spectrum = fit.matchVariance() ? fit.maximise() : Spectrum.white(shape, 0);
    return StationaryMoments.of(
        spectrum, new Mean(means, new double[means.length], shape.size(), count), unit);
  }

  /**
   * Finds the level of each channel by least squares, and takes its image from the observations.
   */
  private static double[] removeMeans(Measurement measurement, DMatrixRMaj observations) {
    int channels = measurement.operator().inputShape().channels();
    ForwardOperator operator = measurement.operator();
    DMatrixRMaj levels = Matrices.allocate(channels, measurement.inputs());
    IntStream.range(0, levels.numCols).forEach(j -> levels.set(j % channels, j, 1));
    DMatrixRMaj images = OperatorRows.apply(operator, levels);
    // An operator that cancels constants leaves rounding error, which must not pass for a level.
    double uncancelled =
        Vectors.norm(
            OperatorRows.apply(operator, Seeds.PROBES.gaussian(1, levels.numCols, 0)).data);
    PivotedFactor factor =
        Cholesky.of(Dense.rowGram(images), Vectors.of(channels, c -> uncancelled)).factor();
    DMatrixRMaj sums = CommonOps_DDRM.sumCols(Dense.multiplyTransB(observations, images), null);
    DMatrixRMaj means =
        Matrices.scaleRows(factor.timesInverse(sums), i -> 1.0 / observations.numRows);
    Matrices.subtractFromRows(observations, Dense.multiply(means, images).data);
    return means.data;
  }

  /** Sets the level at which observations would vary as these do. False if there is none. */
  private boolean matchVariance() {
    int size = measurement.outputs();
    double noise = size * Math.pow(measurement.noise().rootMeanVariance(), 2);
    double signal =
        Math.max(WEAKEST * noise, Matrices.squaredNorm(observed) / observed.numRows - noise);
    Draws draws = draws();
    DMatrixRMaj signals =
        draws.addTo(
            Matrices.allocate(draws.count(), measurement.inputs()),
            new StructuredCovariance(spectrum(0)));
    double simulated =
        Matrices.squaredNorm(OperatorRows.apply(measurement.operator(), signals)) / draws.count();
    for (int c = 0; c < coefficients.numRows; c++) {
      coefficients.add(c, 0, Math.log(signal / simulated));
    }
    return signal > 0 && simulated > 0;
  }

  private Draws draws() {
    return new Draws(
        Seeds.PROBES,
        2,
        0,
        Math.max(1, SIMULATED_VALUES / Math.max(measurement.inputs(), measurement.outputs())));
  }

  private Spectrum maximise() {
    boolean moving = true;
    for (int step = 0; moving && step < MAX_STEPS; step++) {
      moving = step();
    }
    return spectrum(0);
  }

  /**
   * With α = B⁻¹·y and S′ the derivative of the spectrum, the score is half of αᵀ·F·S′·Fᵀ·α, less
   * what that would be if the spectrum were right. Returns whether another step is worth taking.
   */
  private boolean step() {
    var covariance = new StructuredCovariance(spectrum(0));
    Solver solver = Solver.of(measurement, covariance);
    ForwardOperator operator = measurement.operator();
    UnaryOperator<DMatrixRMaj> pullBack =
        rows -> OperatorRows.adjoint(operator, solver.solve(rows, true, TOLERANCE).duals());
    DMatrixRMaj simulated = pullBack.apply(solver.simulate(draws()));
    DMatrixRMaj scores =
        CommonOps_DDRM.subtract(
            quadraticForms(pullBack.apply(observed)), quadraticForms(simulated.copy()), null);
    List<DMatrixRMaj> information = new ArrayList<>();
    for (int term = 0; term < TERMS; term++) {
      DMatrixRMaj changed =
          pullBack.apply(
              OperatorRows.apply(
                  operator,
                  spectrum(term).multiply(simulated.copy(), Spectrum.basis(bins.shape()))));
      // The products of the two, from the squares of their sum and of their difference.
      DMatrixRMaj products = quadraticForms(CommonOps_DDRM.add(changed, simulated, null));
      CommonOps_DDRM.subtractEquals(
          products, quadraticForms(CommonOps_DDRM.subtract(changed, simulated, null)));
      information.add(Matrices.scaleRows(products, c -> 0.25));
    }
    boolean moving = false;
    for (int c = 0; c < coefficients.numRows; c++) {
      moving |= move(c, scores, information);
    }
    return moving;
  }

  private boolean move(int colour, DMatrixRMaj scores, List<DMatrixRMaj> information) {
    var matrix = new DMatrixRMaj(TERMS, TERMS);
    Arrays.setAll(matrix.data, at -> information.get(at / TERMS).get(colour, at % TERMS));
    Matrices.addToDiagonal(matrix, PRIOR_PRECISION);
    double[] score =
        Vectors.of(
            TERMS,
            i ->
                scores.get(colour, i)
                    - PRIOR_PRECISION[i] * (coefficients.get(colour, i) - PRIOR[i]));
    double[] change = Cholesky.of(matrix).factor().timesInverse(Matrices.rowView(score)).data;
    double longest = Arrays.stream(combination(change)).map(Math::abs).max().orElseThrow();
    for (int i = 0; i < TERMS; i++) {
      coefficients.add(colour, i, change[i] * Math.min(1, LONGEST_STEP / longest));
    }
    return longest > LONGEST_STEP / 100 && Vectors.dot(score, change) / 2 > WORTHWHILE;
  }

  /**
   * For each colour and term, ½·vᵀ·S′·v for as many rows v as there are observations. Overwrites
   * them.
   */
  private DMatrixRMaj quadraticForms(DMatrixRMaj rows) {
    int channels = colours.numRows;
    double[] blocks = new Periodogram(bins).add(rows).raw().blocks();
    DMatrixRMaj powers =
        Dense.multiplyTransB(
            projectors(), DMatrixRMaj.wrap(bins.size(), channels * channels, blocks));
    CommonOps_DDRM.elementMult(Matrices.scaleColumns(powers, populations), powers());
    return Matrices.scaleRows(
        Dense.multiplyTransB(powers, new DMatrixRMaj(terms)), c -> observed.numRows / 2.0);
  }

  /**
   * The derivative of the spectrum by one term's coefficients. That by the level is the spectrum.
   */
  private Spectrum spectrum(int term) {
    return new Spectrum(
        bins,
        Dense.multiplyTransA(Matrices.scaleColumns(powers(), terms[term]), projectors()).data);
  }

  /** Each colour's power in each bin. */
  private DMatrixRMaj powers() {
    DMatrixRMaj powers = Dense.multiply(coefficients, new DMatrixRMaj(terms));
    Arrays.setAll(powers.data, at -> Math.exp(powers.data[at]));
    return powers;
  }

  /** Each colour's outer product with itself, as a row. */
  private DMatrixRMaj projectors() {
    int n = colours.numRows;
    return DMatrixRMaj.wrap(
        n,
        n * n,
        Vectors.of(
            n * n * n,
            at -> colours.get(at / n / n, at / n % n) * colours.get(at / n / n, at % n)));
  }

  private double[] combination(double[] weights) {
    double[] sum = new double[bins.size()];
    Vectors.addCombination(sum, weights, terms);
    return sum;
  }
}
