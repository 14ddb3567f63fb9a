package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Cholesky;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.PivotedFactor;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The route for any problem: whiten the input, by Cholesky if that is accurate and by QR if not.
 */
final class GeneralRoute implements Route {
  /** A factor of the input's moment, and the input's moment with the target. */
  private record NormalEquations(PivotedFactor factor, DMatrixRMaj crossMoment) {}

  private final Joint joint;
  private final Lazy<GeneralSolution> whitened =
      new Lazy<>(() -> normalEquations().flatMap(this::byCholesky).orElseGet(this::byReflections));

  GeneralRoute(Joint joint) {
    this.joint = joint;
  }

  @Override
  public void requireRoom() {
    long inputs = joint.input().size();
    long signal = joint.signal().rankBound(joint.centred());
    String wayOut = "use Moments.sketch, with noise that is white or has no sigma of 0";
    Memory.requireMatrix(inputs, inputs, 1, wayOut);
    Memory.require(
        Double.BYTES
            * (3.0 * inputs * (inputs + joint.target().size())
                + (double) signal * (inputs + joint.signal().size())),
        () -> "a problem with " + inputs + " inputs and " + joint.target().size() + " targets",
        wayOut);
  }

  @Override
  public Optional<GramSolution> byGram() {
    return whitened.get().byGram();
  }

  @Override
  public SvdSolution bySvd() {
    SvdSolution.requireRoom(joint.input().size(), joint.target().size(), 6);
    return whitened.get().bySvd(joint.rootScale(joint.target()));
  }

  @Override
  public Optional<Factors> unconstrained() {
    return Optional.of(whitened.get().unconstrained(joint.rootScale(joint.target())));
  }

  /**
   * The unconstrained optimum applied to rows, by two solves and with no map. Empty if inaccurate.
   */
  Optional<DMatrixRMaj> estimate(DMatrixRMaj inputs) {
    return normalEquations()
        .map(
            equations ->
                Dense.multiply(equations.factor().timesInverse(inputs), equations.crossMoment()));
  }

  private Optional<NormalEquations> normalEquations() {
    DMatrixRMaj inputMoment;
    DMatrixRMaj crossMoment;
    if (joint.signal().isDense()) {
      DMatrixRMaj withSignal =
          Matrices.transpose(joint.input().apply(joint.signal().matrix(joint.centred())));
      inputMoment = joint.input().isWhole() ? withSignal.copy() : joint.input().apply(withSignal);
      crossMoment = joint.target().apply(withSignal);
    } else {
      inputMoment = Dense.columnGram(joint.inputRoot());
      crossMoment = Dense.multiplyTransA(joint.inputRoot(), joint.targetRoot());
    }
    addNoise(inputMoment);
    Cholesky cholesky = Cholesky.of(inputMoment, joint.inputMatrixScale());
    return cholesky.isWellConditioned()
        ? Optional.of(new NormalEquations(cholesky.factor(), crossMoment))
        : Optional.empty();
  }

  private Optional<GeneralSolution> byCholesky(NormalEquations equations) {
    DMatrixRMaj explained = equations.factor().solve(equations.crossMoment());
    double floor = 0;
    if (!joint.isDetermined()) {
      double trace =
          joint.target().isWhole()
              ? joint.signal().trace(joint.centred())
              : Matrices.squaredNorm(joint.targetRoot());
      floor = trace - Matrices.squaredNorm(explained);
      if (floor < GramSolution.RESOLUTION * trace) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new GeneralSolution(explained, equations.factor()::timesPseudoinverse, floor));
  }

  private void addNoise(DMatrixRMaj moment) {
    if (joint.noise().isIndependent()) {
      Matrices.addToDiagonal(moment, joint.noiseVariances());
    } else {
      CommonOps_DDRM.addEquals(moment, joint.noise().covariance(moment.numRows));
    }
  }

  private GeneralSolution byReflections() {
    int inputs = joint.input().size();
    SvdSolution.requireRoom(
        (long) joint.signal().rankBound(joint.centred()) + inputs,
        Math.max(inputs, joint.target().size()),
        6);
    return GeneralSolution.byReflections(
        joint.inputRoot(),
        joint.rootScale(joint.input()),
        joint.noise().factor(inputs),
        joint.targetRoot());
  }
}
