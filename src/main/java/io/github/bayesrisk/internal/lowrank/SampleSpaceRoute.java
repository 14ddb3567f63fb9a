package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.KernelChoice;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The route for a root with fewer rows, K, than the input has values. With input Pᵀ·ξ + ε and
 * target Tᵀ·ξ for white ξ, the best estimate is Tᵀ·(P·Pᵀ + s²·I)⁻¹·P·y, and every factorisation is
 * K × K.
 */
final class SampleSpaceRoute implements Route {
  private record Reduced(RowSpace input, RowSpace target, GeneralSolution general) {}

  /**
   * With rows measured against at least this share of their uncancelled size, rounding is no pivot.
   */
  private static final double LEAST_ROW = 1e-4;

  private final Joint joint;
  private final double noiseVariance;

  /** Whether the noise must be made white first. */
  private final boolean whitens;

  private final Lazy<Reduced> reduced = new Lazy<>(this::reduce);

  SampleSpaceRoute(Joint joint) {
    this.joint = joint;
    OptionalDouble white = joint.whiteVariance();
    noiseVariance = white.orElse(1);
    whitens = white.isEmpty();
  }

  static boolean suits(Joint joint) {
    return !joint.signal().isDense()
        && joint.signal().rankBound(joint.centred()) < joint.input().size()
        && (joint.whiteVariance().isPresent() || joint.hasQuickWhitening());
  }

  @Override
  public Optional<GramSolution> byGram() {
    DMatrixRMaj input = whitened(joint.inputRoot());
    int rows = input.numRows;
    DMatrixRMaj target = joint.targetRoot();
    // A row that the operator has cancelled to rounding error must not pass for information.
    double least =
        LEAST_ROW * Vectors.norm(whitenedScale(joint.inputMatrixScale())) / Math.sqrt(rows);
    IntFunction<Cholesky> factor =
        side -> side == 0 ? factorGram(input, noiseVariance, least) : factorGram(target, 0, 0);
    List<Cholesky> factors =
        KernelChoice.usesOneCore(rows)
            ? Parallel.map(2, factor)
            : List.of(factor.apply(0), factor.apply(1));
    Cholesky cholesky = factors.get(0);
    if (!cholesky.isWellConditioned() || cholesky.factor().rank() < rows) {
      return Optional.empty();
    }
    // T = R·Q for orthonormal rows Q. In that basis the estimate's moment is Rᵀ·(I − s²·S⁻¹)·R.
    DMatrixRMaj coordinates = factors.get(1).factor().toMatrix();
    if (coordinates.numCols == 0) {
      return Optional.empty();
    }
    DMatrixRMaj solved = cholesky.factor().solve(coordinates);
    DMatrixRMaj gram = Dense.columnGram(coordinates);
    double trace = CommonOps_DDRM.trace(gram);
    CommonOps_DDRM.addEquals(gram, -noiseVariance, Dense.columnGram(solved));
    double floor = noiseVariance * Matrices.squaredNorm(solved);
    return Optional.of(
        new GramSolution(
            gram,
            trace,
            pairs -> {
              DMatrixRMaj ofInput =
                  cholesky
                      .factor()
                      .timesPseudoinverse(Dense.multiplyTransB(pairs.vectors(), solved));
              DMatrixRMaj ofTarget = Dense.multiplyTransB(pairs.vectors(), coordinates);
              CommonOps_DDRM.addEquals(ofTarget, -noiseVariance, ofInput);
              Matrices.scaleRows(ofTarget, i -> 1 / pairs.value(i));
              return new Factors(
                  afterWhitening(Dense.multiply(ofInput, input)), Dense.multiply(ofTarget, target));
            },
            values -> new RiskCurve(floor, values)));
  }

  private static Cholesky factorGram(DMatrixRMaj root, double ridge, double leastScale) {
    DMatrixRMaj gram = Dense.rowGram(root);
    Matrices.addToDiagonal(gram, Vectors.of(root.numRows, i -> ridge));
    return Cholesky.of(gram, Vectors.of(root.numRows, i -> leastScale));
  }

  @Override
  public SvdSolution bySvd() {
    Reduced small = reduced.get();
    SvdSolution solution = small.general().bySvd(small.target().scale());
    return new SvdSolution(
        solution.components(),
        solution.lift().andThen(factors -> widen(small, factors)),
        solution.risks());
  }

  @Override
  public Optional<Factors> unconstrained() {
    Reduced small = reduced.get();
    // The components follow the root's rows, which may be the samples. Rotating them hides those.
    return Optional.of(
        widen(
            small,
            Untruncated.of(small.general(), small.target().scale()).withOrthogonalDecoder()));
  }

  /**
   * Outside the span of P's rows the input is only noise, so the general solution can work inside
   * it.
   */
  private Reduced reduce() {
    RowSpace input =
        RowSpace.of(whitened(joint.inputRoot()), whitenedScale(joint.inputRootScale()));
    RowSpace target = RowSpace.ifLarge(joint.targetRoot(), joint.targetRootScale());
    int size = input.scale().length;
    DMatrixRMaj noiseFactor =
        Matrices.scaleRows(
            CommonOps_DDRM.identity(size, noiseVariance > 0 ? size : 0),
            i -> Math.sqrt(noiseVariance));
    return new Reduced(
        input, target, GeneralRoute.byQr(input.root(), input.scale(), noiseFactor, target.root()));
  }

  private Factors widen(Reduced small, Factors factors) {
    return new Factors(
        afterWhitening(small.input().widen().apply(factors.encoder())),
        small.target().widen().apply(factors.decoderRows()));
  }

  private DMatrixRMaj whitened(DMatrixRMaj rows) {
    return whitens ? joint.noise().whiten(rows.copy()) : rows;
  }

  private double[] whitenedScale(double[] scale) {
    double[] variances = joint.noise().variances();
    return whitens ? Vectors.of(scale.length, j -> scale[j] / Math.sqrt(variances[j])) : scale;
  }

  /** Overwrites an encoder of whitened inputs with that of the inputs: L⁻ᵀ is Γε⁻¹·L. */
  private DMatrixRMaj afterWhitening(DMatrixRMaj encoder) {
    return whitens ? joint.noise().divide(joint.noise().colour(encoder)) : encoder;
  }
}
