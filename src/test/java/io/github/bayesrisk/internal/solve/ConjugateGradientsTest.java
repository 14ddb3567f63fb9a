package io.github.bayesrisk.internal.solve;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class ConjugateGradientsTest {
  private static final Stopping TIGHT = new Stopping(1e-13, 200);

  private static LinearMap map(SimpleMatrix matrix) {
    int size = matrix.getNumRows();
    return (inputs, outputs) -> {
      for (int i = 0; i < inputs.size(); i++) {
        CommonOps_DDRM.mult(
            matrix.getDDRM(),
            DMatrixRMaj.wrap(size, 1, inputs.get(i)),
            DMatrixRMaj.wrap(size, 1, outputs.get(i)));
      }
    };
  }

  private static SimpleMatrix definite(int size, long seed) {
    SimpleMatrix root = SimpleMatrix.wrap(gaussian(size, size, seed));
    return root.mult(root.transpose()).plus(SimpleMatrix.identity(size));
  }

  @Property(seed = "1", tries = 50)
  void anyGuessAndPreconditionerLeadToTheSolution(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 12) int size) {
    SimpleMatrix a = definite(size, seed);
    DMatrixRMaj b = gaussian(size, 1, seed + 1);
    List<double[]> solutions = List.of(new double[size], gaussian(1, size, seed + 2).data);
    List<Outcome> outcomes =
        ConjugateGradients.solve(
            map(a),
            map(definite(size, seed + 3)),
            List.of(b.data.clone(), b.data.clone()),
            solutions,
            TIGHT);
    assertThat(outcomes).allMatch(Outcome::converged);
    for (double[] solution : solutions) {
      assertClose(matrix(size, solution), a.solve(SimpleMatrix.wrap(b)).getDDRM(), 1e-10);
    }
  }

  @Test
  void aRightSideDropsOutAfterAsManyStepsAsItHasEigenvalues() {
    List<Integer> groupSizes = new ArrayList<>();
    LinearMap diagonal = map(SimpleMatrix.diag(1, 2, 3));
    List<Outcome> outcomes =
        ConjugateGradients.solve(
            (inputs, outputs) -> {
              groupSizes.add(inputs.size());
              diagonal.apply(inputs, outputs);
            },
            LinearMap.IDENTITY,
            List.of(new double[] {1, 1, 1}, new double[] {0, 1, 0}, new double[3]),
            List.of(new double[3], new double[3], new double[3]),
            TIGHT);
    assertThat(outcomes).map(Outcome::iterations).containsExactly(3, 1, 0);
    assertThat(groupSizes).containsExactly(2, 1, 1);
  }

  private static Outcome solve(SimpleMatrix a, double[] b, Stopping stopping) {
    return ConjugateGradients.solve(
            map(a), LinearMap.IDENTITY, List.of(b), List.of(new double[b.length]), stopping)
        .get(0);
  }

  @Test
  void aFailureIsReported() {
    Outcome brief = solve(definite(9, 1), gaussian(1, 9, 2).data, TIGHT.withMaxIterations(2));
    assertThat(brief.converged()).isFalse();
    assertThat(brief.iterations()).isEqualTo(2);
    assertThat(solve(SimpleMatrix.diag(1, 0), new double[] {0, 1}, TIGHT).converged()).isFalse();
  }

  @Test
  void anInterruptStopsIt() {
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> solve(definite(3, 1), new double[] {1, 2, 3}, TIGHT))
          .isInstanceOf(CancellationException.class);
    } finally {
      Thread.interrupted();
    }
  }
}
