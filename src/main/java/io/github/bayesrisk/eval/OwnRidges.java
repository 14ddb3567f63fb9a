package io.github.bayesrisk.eval;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.lowrank.AffineMap;
import io.github.bayesrisk.internal.lowrank.Factors;
import io.github.bayesrisk.internal.support.DecadeSearch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The targets that do better on their own than under the ridge and the rank that suit all together.
 * Twenty targets of noise call for a ridge that would flatten the one that can be predicted.
 *
 * @param targets their positions, by the ridge that they get
 */
record OwnRidges(Map<Double, List<Integer>> targets) {
  static final OwnRidges NONE = new OwnRidges(Map.of());

  /** A smaller gain, as a logarithm of errors, is not worth a fit of its own. */
  private static final double WORTHWHILE = 0.02;

  /** A gain in R² below this is worth another component of the map only if it halves the error. */
  private static final double SLIGHT = 0.015;

  /** Over n held-out rows, chance seldom gives a gain above this divided by √n. */
  private static final double CHANCE = 2.5;

  /** A target must gain this many times what the typical one would lose on its own. */
  private static final double ODDS = 8;

  /**
   * Searches on for each target that one of the ridges tried so far serves clearly better. The more
   * the typical target profits from sharing, the clearer that must be.
   *
   * @param shared each target's held-out error under the shared choice
   * @param rows how many rows were held out
   * @param tried ascending, up to a ridge that leaves only the mean
   * @param errorsAt the errors under a ridge at unlimited rank, where targets are independent
   */
  static OwnRidges choose(
      double[] shared, int rows, List<Double> tried, DoubleFunction<double[]> errorsAt) {
    List<double[]> errors = tried.stream().map(errorsAt::apply).toList();
    int[] best =
        IntStream.range(0, shared.length)
            .map(
                j ->
                    IntStream.range(0, tried.size())
                        .reduce((a, b) -> errors.get(b)[j] < errors.get(a)[j] ? b : a)
                        .orElseThrow())
            .toArray();
    double[] gains =
        Vectors.of(
            shared.length, j -> shared[j] > 0 ? Math.log(shared[j] / errors.get(best[j])[j]) : 0);
    double typicalGain = Arrays.stream(gains).sorted().toArray()[(gains.length - 1) / 2];
    double doubt = Math.min(CHANCE / Math.sqrt(rows), -ODDS * typicalGain);
    Map<Double, List<Integer>> targets = new TreeMap<>();
    for (int j = 0; j < shared.length; j++) {
      int target = j;
      double variance = errors.get(tried.size() - 1)[j];
      boolean slight = shared[j] - errors.get(best[j])[j] < SLIGHT * variance;
      // A target that is predicted worse than by its mean has nothing to lose.
      double needed = slight ? Math.log(2) : shared[j] > variance ? 0 : doubt;
      if (gains[j] > Math.max(WORTHWHILE, needed)) {
        double ridge =
            DecadeSearch.minimise(each -> errorsAt.apply(each)[target], tried.get(best[j]), 1);
        targets.computeIfAbsent(ridge, unused -> new ArrayList<>()).add(target);
      }
    }
    return new OwnRidges(targets);
  }

  /** The shared way to a problem's map, with these targets' coefficients replaced by their own. */
  Function<BayesRisk, LowRankMap> after(Function<BayesRisk, LowRankMap> shared) {
    return targets.isEmpty() ? shared : problem -> replaced(shared.apply(problem), problem);
  }

  private LowRankMap replaced(LowRankMap shared, BayesRisk problem) {
    AffineMap old = Contents.MAP.open(shared);
    int next = shared.rank();
    // Each of these targets leaves the shared components, and gets one of its own.
    DMatrixRMaj encoder =
        Matrices.stack(old.factors().encoder(), new DMatrixRMaj(count(), old.inputShape().size()));
    DMatrixRMaj decoder =
        Matrices.stack(
            old.factors().decoderRows(), new DMatrixRMaj(count(), old.outputShape().size()));
    double[] bias = shared.bias();
    for (Map.Entry<Double, List<Integer>> group : targets.entrySet()) {
      AffineMap own = Contents.MAP.open(problem.withRidge(group.getKey()).optimalMap());
      DMatrixRMaj coefficients =
          Dense.multiplyTransA(own.factors().decoderRows(), own.factors().encoder());
      for (int target : group.getValue()) {
        CommonOps_DDRM.extract(
            coefficients, target, target + 1, 0, encoder.numCols, encoder, next, 0);
        CommonOps_DDRM.insert(new DMatrixRMaj(shared.rank(), 1), decoder, 0, target);
        decoder.set(next++, target, 1);
        bias[target] = own.bias()[target];
      }
    }
    return Contents.MAP.wrap(
        new AffineMap(
            withinFullRank(encoder, decoder),
            bias,
            old.inputShape(),
            old.outputShape(),
            old.inputScale(),
            old.outputUnit(),
            old.inputNames(),
            old.outputNames(),
            old.description()));
  }

  private static Factors withinFullRank(DMatrixRMaj encoder, DMatrixRMaj decoderRows) {
    int full = Math.min(encoder.numCols, decoderRows.numCols);
    if (encoder.numRows <= full) {
      return new Factors(encoder, decoderRows);
    }
    DMatrixRMaj identity = CommonOps_DDRM.identity(full);
    return full == decoderRows.numCols
        ? new Factors(Dense.multiplyTransA(decoderRows, encoder), identity)
        : new Factors(identity, Dense.multiplyTransA(encoder, decoderRows));
  }

  /** The ridge of each of this many targets. */
  double[] ofEach(int count, double shared) {
    double[] ridges = Vectors.of(count, j -> shared);
    targets.forEach((ridge, own) -> own.forEach(target -> ridges[target] = ridge));
    return ridges;
  }

  int count() {
    return targets.values().stream().mapToInt(List::size).sum();
  }

  /** The end of a sentence about the shared choice. */
  @Override
  public String toString() {
    int count = count();
    return count == 0
        ? ""
        : ", and a ridge of its own for " + count + (count == 1 ? " target" : " targets");
  }
}
