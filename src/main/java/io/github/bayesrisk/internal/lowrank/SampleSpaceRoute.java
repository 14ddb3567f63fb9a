package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.KernelChoice;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;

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

  /** What each input is multiplied by to make the noise white, unless it already is. */
  private final double @Nullable [] weights;

  private final Lazy<Reduced> reduced = new Lazy<>(this::reduce);

  SampleSpaceRoute(Joint joint) {
    this.joint = joint;
    OptionalDouble white = joint.whiteVariance();
    double[] variances = joint.noiseVariances();
    noiseVariance = white.orElse(1);
    weights =
        white.isPresent() ? null : Vectors.of(variances.length, j -> 1 / Math.sqrt(variances[j]));
  }

  static boolean suits(Joint joint) {
    return !joint.signal().isDense()
        && joint.signal().rankBound(joint.centred()) < joint.input().size()
        && (joint.whiteVariance().isPresent()
            || (joint.noise().isIndependent()
                && Arrays.stream(joint.noiseVariances()).allMatch(variance -> variance > 0)));
  }

  @Override
  public Optional<GramSolution> byGram() {
    DMatrixRMaj input = weighted(joint.inputRoot());
    int rows = input.numRows;
    DMatrixRMaj target = joint.targetRoot();
    // A row that the operator has cancelled to rounding error must not pass for information.
    double least =
        LEAST_ROW
            * Vectors.norm(weighted(Matrices.rowView(joint.inputMatrixScale())).data)
            / Math.sqrt(rows);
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
                  weighted(Dense.multiply(ofInput, input)), Dense.multiply(ofTarget, target));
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
        RowSpace.of(
            weighted(joint.inputRoot()), weighted(Matrices.rowView(joint.inputRootScale())).data);
    RowSpace target = RowSpace.ifLarge(joint.targetRoot(), joint.targetRootScale());
    DMatrixRMaj noiseFactor = Noise.white(Math.sqrt(noiseVariance)).factor(input.scale().length);
    return new Reduced(
        input, target, GeneralRoute.byQr(input.root(), input.scale(), noiseFactor, target.root()));
  }

  private Factors widen(Reduced small, Factors factors) {
    return new Factors(
        weighted(small.input().widen().apply(factors.encoder())),
        small.target().widen().apply(factors.decoderRows()));
  }

  private DMatrixRMaj weighted(DMatrixRMaj rows) {
    return weights == null ? rows : Matrices.scaleColumns(rows.copy(), weights);
  }
}
