package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/** F and Γε, with all that solvers derive from them alone. Each is computed once, on first use. */
public final class Measurement {
  /** The values in all the random draws that a preconditioner is estimated from. */
  private static final int DRAWN_VALUES = 1 << 19;

  private static final int MOST_DRAWS = 64;

  private final ForwardOperator operator;
  private final NoiseCovariance noise;
  private final Lazy<Optional<ForwardOperator.Axes>> axes;
  private final Lazy<DMatrixRMaj> matrix;
  private final Lazy<DMatrixRMaj> gram = new Lazy<>(this::computeGram);
  private final Lazy<Boolean> factored = new Lazy<>(() -> MethodChoice.factorsOperator(this));
  private final Lazy<SingularBasis> basis = new Lazy<>(this::computeBasis);
  private final Lazy<Optional<FourierPreconditioner>> fourier =
      new Lazy<>(() -> FourierPreconditioner.of(this));
  private final Lazy<Optional<NormalMatrix>> separable =
      new Lazy<>(() -> SeparableNormalMatrix.of(this));
  private final Lazy<NormalMatrix> normal =
      new Lazy<>(() -> separable.get().orElseGet(() -> new NormalMatrix.ByOperator(this)));

  /** Observations F·x + ε. */
  public Measurement(ForwardOperator operator, NoiseCovariance noise) {
    this.operator = operator;
    this.noise = noise;
    axes = new Lazy<>(operator::axes);
    matrix = new Lazy<>(operator::toMatrix);
  }

  /** F. */
  public ForwardOperator operator() {
    return operator;
  }

  /** Γε. */
  public NoiseCovariance noise() {
    return noise;
  }

  /** The size of a signal. */
  public int inputs() {
    return operator.inputShape().size();
  }

  /** The size of an observation. */
  public int outputs() {
    return operator.outputShape().size();
  }

  boolean isNoiseless() {
    return noise.rootMeanVariance() == 0;
  }

  /** The fixed draws that preconditioners are estimated from. */
  Draws draws() {
    int count = Math.max(1, Math.min(MOST_DRAWS, DRAWN_VALUES / Math.max(inputs(), outputs())));
    return new Draws(Seeds.PROBES, 0, 0, count);
  }

  Optional<ForwardOperator.Axes> axes() {
    return axes.get();
  }

  /** Whether F is separable or small enough to be factored, so that a ridge needs no iteration. */
  boolean isFactored() {
    return factored.get();
  }

  /** FFᵀ or FᵀF, whichever is smaller. */
  DMatrixRMaj gram() {
    return gram.get();
  }

  private DMatrixRMaj computeGram() {
    return outputs() < inputs() ? Dense.rowGram(matrix.get()) : Dense.columnGram(matrix.get());
  }

  /** F's singular vectors, if it {@link #isFactored}. */
  public Optional<SingularBasis> basis() {
    return isFactored() ? Optional.of(basis.get()) : Optional.empty();
  }

  private SingularBasis computeBasis() {
    return new SingularBasis(
        operator.inputShape(),
        axes().map(ForwardOperator.Axes::matrices).orElseGet(() -> List.of(matrix.get())));
  }

  Optional<FourierPreconditioner> fourierPreconditioner() {
    return fourier.get();
  }

  /** Fᵀ·Γε⁻¹·F in the cosine basis. */
  public NormalMatrix normal() {
    return normal.get();
  }

  /** The diagonal of Fᵀ·Γε⁻¹·F in the cosine basis, if that is all of it but for the border. */
  public Optional<Spectrum> asSpectrum() {
    return separable.get().map(NormalMatrix::diagonal);
  }
}
