package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Periodogram;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.solve.Outcome;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** Solves B·α = y for B = F·S·Fᵀ + Γε itself, which needs neither noise nor an inverse of S. */
final class ObservationSpace {
  /**
   * A value whose variance is below this share of the largest is rounding error, and shows nothing.
   */
  private static final double BLIND = 1e-26;

  private final StructuredCovariance covariance;
  private final Measurement measurement;
  private final UnaryOperator<DMatrixRMaj> timesCovariance;

  /** The variance that the signal gives each value, from a few draws. */
  private final Lazy<double[]> signalVariances = new Lazy<>(this::drawVariances);

  ObservationSpace(StructuredCovariance covariance, Measurement measurement) {
    this.covariance = covariance;
    this.measurement = measurement;
    timesCovariance = covariance.multiplication();
  }

  /** Observations with the covariance B. */
  DMatrixRMaj simulate(Draws draws) {
    DMatrixRMaj signals =
        draws.addTo(Matrices.allocate(draws.count(), measurement.inputs()), covariance);
    return draws.addTo(new RowWorker(measurement.operator()).apply(signals), measurement.noise());
  }

  /** Conjugate gradients under each preconditioner that applies, the likeliest to suit first. */
  List<Supplier<StructuredSolver.Method>> iterativeMethods() {
    Shape shape = measurement.operator().outputShape();
    List<Supplier<Consumer<DMatrixRMaj>>> preconditioners = new ArrayList<>();
    if (covariance.spectrum().isEmpty()) {
      preconditioners.add(this::byDiagonal);
    }
    // For a mask with a few holes, B is most of S + Γε, and that part of its inverse is close to
    // B's.
    covariance
        .spectrum()
        .filter(spectrum -> spectrum.shape().equals(shape))
        .ifPresent(spectrum -> preconditioners.add(() -> bySpectrum(withFloor(spectrum))));
    // For a blur or downsampling, observations are nearly stationary themselves.
    if (shape.hasSpatialAxes()) {
      preconditioners.add(
          () ->
              bySpectrum(
                  new Periodogram(FrequencyBins.smooth(shape))
                      .add(simulate(measurement.draws()))
                      .smoothed(shape, Periodogram.ROUGH)));
    }
    // Samples of a Fourier transform are nearly uncorrelated.
    if (covariance.spectrum().isPresent()) {
      preconditioners.add(this::byDiagonal);
    }
    return preconditioners.stream()
        .<Supplier<StructuredSolver.Method>>map(each -> () -> iterating(each.get()))
        .toList();
  }

  /** Forms B, and solves by its Cholesky factor. */
  StructuredSolver.Method factored() {
    int size = measurement.outputs();
    DMatrixRMaj matrix = Matrices.allocate(size, size);
    int step =
        Math.max(
            1,
            Math.min(
                size / Parallel.workers(),
                Memory.rowsPerBatch(Math.max(size, measurement.inputs()))));
    Parallel.forEach(
        Parallel.parts(size, step),
        part -> {
          var units = new DMatrixRMaj(Math.min(step, size - part * step), size);
          IntStream.range(0, units.numRows).forEach(i -> units.set(i, part * step + i, 1));
          var worker = new RowWorker(measurement.operator());
          CommonOps_DDRM.insert(worker.apply(estimates(units, worker)), matrix, part * step, 0);
        });
    GeneralRoute.addNoise(matrix, measurement.noise());
    double least = Math.sqrt(Math.ulp(Vectors.max(Matrices.diagonal(matrix))));
    PivotedFactor factor = Cholesky.of(matrix, Vectors.of(size, j -> least)).factor();
    return (observations, withDuals, stopping) ->
        attempt(
            factor.timesInverse(observations),
            new RowWorker(measurement.operator()),
            Outcome.EXACT);
  }

  private StructuredSolver.Method iterating(Consumer<DMatrixRMaj> preconditioner) {
    return (observations, withDuals, stopping) -> {
      var worker = new RowWorker(measurement.operator());
      DMatrixRMaj duals = Matrices.allocate(observations.numRows, observations.numCols);
      Outcome outcome =
          StructuredSolver.iterate(
              (rows, product) -> {
                product.setTo(worker.apply(estimates(rows, worker)));
                for (int at = 0; at < rows.data.length; at += rows.numCols) {
                  for (int j = 0; j < rows.numCols; j++) {
                    product.data[at + j] += measurement.variance(j) * rows.data[at + j];
                  }
                }
              },
              (rows, product) -> {
                product.setTo(rows);
                preconditioner.accept(product);
              },
              observations.copy(),
              duals,
              stopping);
      return attempt(duals, worker, outcome);
    };
  }

  private StructuredSolver.Attempt attempt(DMatrixRMaj duals, RowWorker worker, Outcome outcome) {
    return new StructuredSolver.Attempt(
        new StructuredSolver.Solution(estimates(duals, worker), duals), outcome);
  }

  private DMatrixRMaj estimates(DMatrixRMaj duals, RowWorker worker) {
    return timesCovariance.apply(worker.adjoint(duals));
  }

  /**
   * Signs and not Gaussian values are drawn, which makes this exact for a diagonal under a mask.
   */
  private double[] drawVariances() {
    Draws draws = measurement.draws();
    double[] variances = new double[measurement.outputs()];
    for (UnaryOperator<DMatrixRMaj> root : covariance.roots()) {
      DMatrixRMaj signs = draws.white(measurement.inputs());
      Arrays.setAll(signs.data, i -> Math.signum(signs.data[i]));
      DMatrixRMaj seen = new RowWorker(measurement.operator()).apply(root.apply(signs));
      Vectors.addScaled(variances, 1.0 / seen.numRows, Matrices.columnSquaredNorms(seen));
    }
    double rounding = BLIND * Vectors.max(variances);
    return Vectors.of(variances.length, j -> variances[j] > rounding ? variances[j] : 0);
  }

  private Consumer<DMatrixRMaj> byDiagonal() {
    double[] variances = signalVariances.get();
    double[] inverse =
        Vectors.reciprocals(
            Vectors.of(variances.length, j -> variances[j] + measurement.variance(j)));
    return rows -> Matrices.scaleColumns(rows, inverse);
  }

  private Spectrum withFloor(Spectrum spectrum) {
    int size = measurement.outputs();
    double diagonal = Arrays.stream(covariance.diagonal()).average().orElse(0);
    double sigma = Statement.rootMeanVariance(measurement.noise(), size);
    return spectrum.plus(Spectrum.white(spectrum.shape(), diagonal + sigma * sigma));
  }

  /**
   * Values that show nothing of the signal, such as hidden pixels, are kept apart from the rest.
   */
  private Consumer<DMatrixRMaj> bySpectrum(Spectrum spectrum) {
    Spectrum inverse = spectrum.inverse();
    CosineTransform basis = Spectrum.basis(spectrum.shape());
    double[] variances = signalVariances.get();
    int[] blind = IntStream.range(0, variances.length).filter(j -> variances[j] == 0).toArray();
    double[] precisions =
        Vectors.reciprocals(Vectors.of(blind.length, k -> measurement.variance(blind[k])));
    return rows -> {
      var apart = new DMatrixRMaj(rows.numRows, blind.length);
      for (int i = 0; i < rows.numRows; i++) {
        for (int k = 0; k < blind.length; k++) {
          apart.unsafe_set(i, k, precisions[k] * rows.unsafe_get(i, blind[k]));
          rows.unsafe_set(i, blind[k], 0);
        }
      }
      inverse.multiply(rows, basis);
      for (int i = 0; i < rows.numRows; i++) {
        for (int k = 0; k < blind.length; k++) {
          rows.unsafe_set(i, blind[k], apart.unsafe_get(i, k));
        }
      }
    };
  }
}
