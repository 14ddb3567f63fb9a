package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.linalg.dense.PivotedFactor;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Reaches the {@link GeneralSolution} for any problem. Γy is factored once: by Cholesky if that is
 * accurate, and by QR of its roots if not.
 */
final class GeneralRoute implements Route, Influence {
  /** Ly, and F·Γx. */
  private record NormalEquations(PivotedFactor ly, DMatrixRMaj crossMoment) {}

  private final Joint joint;
  private final Lazy<Optional<NormalEquations>> equations = new Lazy<>(this::normalEquations);
  private final Lazy<GeneralSolution> solution =
      new Lazy<>(() -> equations.get().flatMap(this::byCholesky).orElseGet(this::byQr));

  GeneralRoute(Joint joint) {
    this.joint = joint;
  }

  /**
   * Whitens by a QR factorisation of the input's root, without squaring it. The target's root,
   * rotated alike, splits into the part that the input explains and the part that it does not.
   */
  static GeneralSolution byQr(
      DMatrixRMaj inputRoot, double[] inputScale, DMatrixRMaj noiseFactor, DMatrixRMaj targetRoot) {
    DMatrixRMaj noiseRoot = Matrices.transpose(noiseFactor);
    double[] noiseVariances = Matrices.columnSquaredNorms(noiseRoot);
    Householder qr =
        Householder.revealingRank(
            Matrices.transpose(Matrices.stack(inputRoot, noiseRoot)),
            Vectors.of(
                inputScale.length, j -> Math.hypot(inputScale[j], Math.sqrt(noiseVariances[j]))));
    DMatrixRMaj padded =
        Matrices.stack(targetRoot, Matrices.allocate(noiseRoot.numRows, targetRoot.numCols));
    DMatrixRMaj rotated = Matrices.transpose(qr.coordinates(Matrices.transpose(padded)));
    PivotedFactor ly = qr.factor();
    return new GeneralSolution(
        ly,
        Matrices.rows(rotated, 0, ly.rank()),
        Matrices.squaredNorm(Matrices.rows(rotated, ly.rank(), rotated.numRows)));
  }

  private GeneralSolution byQr() {
    return byQr(
        joint.inputRoot(), joint.inputRootScale(), joint.noise().factor(), joint.targetRoot());
  }

  @Override
  public Optional<GramSolution> byGram() {
    return GramSolution.of(solution.get());
  }

  @Override
  public SvdSolution bySvd() {
    return solution.get().bySvd(joint.targetRootScale());
  }

  @Override
  public Optional<Factors> unconstrained() {
    return Optional.of(Untruncated.of(solution.get(), joint.targetRootScale()));
  }

  GeneralSolution solution() {
    return solution.get();
  }

  /** Ly. */
  PivotedFactor inputFactor() {
    return equations.get().map(NormalEquations::ly).orElseGet(() -> solution.get().ly());
  }

  /**
   * The unconstrained optimum applied to rows, by two solves and with no map. Empty if inaccurate.
   */
  Optional<DMatrixRMaj> estimate(DMatrixRMaj inputs) {
    return equations
        .get()
        .map(each -> Dense.multiply(each.ly().timesInverse(inputs), each.crossMoment()));
  }

  @Override
  public Fit of(Batch batch) {
    DMatrixRMaj signals = batch.signals().get();
    DMatrixRMaj white = whitened(signals);
    DMatrixRMaj estimates =
        equations
            .get()
            .map(each -> Dense.multiply(each.ly().timesPseudoinverse(white), each.crossMoment()))
            .orElseGet(() -> Dense.multiply(white, solution.get().ct()));
    return new Fit(
        CommonOps_DDRM.subtract(joint.target().apply(signals), estimates, null),
        Dense.rowGram(white),
        null,
        GramSolution.RESOLUTION);
  }

  @Override
  public Fit withoutResiduals(Batch batch) {
    return new Fit(
        new DMatrixRMaj(0, 0),
        Dense.rowGram(whitened(batch.signals().get())),
        null,
        GramSolution.RESOLUTION);
  }

  /** Ly†·F·x for each row x. */
  private DMatrixRMaj whitened(DMatrixRMaj signals) {
    return Matrices.transpose(
        inputFactor().solve(Matrices.transpose(joint.input().apply(signals))));
  }

  private Optional<NormalEquations> normalEquations() {
    Matrices.requireRoom(joint.input().size(), joint.input().size());
    DMatrixRMaj gammaY;
    DMatrixRMaj crossMoment;
    if (joint.signal().isDense()) {
      DMatrixRMaj gammaX = joint.signal().matrix(joint.centred());
      DMatrixRMaj fGammaX =
          joint.input().isWhole() ? gammaX : Matrices.transpose(joint.input().apply(gammaX));
      gammaY = joint.input().isWhole() ? gammaX.copy() : joint.input().apply(fGammaX);
      crossMoment = joint.target().apply(fGammaX);
    } else {
      gammaY = Dense.columnGram(joint.inputRoot());
      crossMoment = Dense.multiplyTransA(joint.inputRoot(), joint.targetRoot());
    }
    joint.noise().addTo(gammaY);
    Cholesky cholesky = Cholesky.of(gammaY, joint.inputMatrixScale());
    return cholesky.isWellConditioned()
        ? Optional.of(new NormalEquations(cholesky.factor(), crossMoment))
        : Optional.empty();
  }

  /**
   * Empty where the least risk is so small that the subtraction which gives it loses its digits.
   */
  private Optional<GeneralSolution> byCholesky(NormalEquations normal) {
    double trace =
        joint.target().isWhole()
            ? joint.signal().trace(joint.centred())
            : Matrices.squaredNorm(joint.targetRoot());
    GeneralSolution general = GeneralSolution.of(normal.ly(), normal.crossMoment(), trace);
    return joint.isDetermined()
        ? Optional.of(new GeneralSolution(general.ly(), general.ct(), 0))
        : Optional.of(general).filter(each -> each.leastRisk() >= GramSolution.RESOLUTION * trace);
  }
}
