package io.github.bayesrisk.examples;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.Scores;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.neural.NeumannNetwork;
import io.github.bayesrisk.neural.Regulariser;
import io.github.bayesrisk.neural.TrainedNetwork;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;

/**
 * Trains a Neumann network on a union of subspaces, and measures how nearly its R is linear on
 * each. The ideal R is linear on every subspace, and not between them.
 */
public final class SubspaceLinearity {
  private static final int SIZE = 10;
  private static final int OBSERVED = 5;
  private static final int SUBSPACES = 3;
  private static final int DIMENSION = 3;

  private SubspaceLinearity() {}

  /** Takes no arguments. */
  public static void main(String[] arguments) {
    var random = new Random(ExampleData.SEED);
    List<DMatrixRMaj> bases =
        Stream.generate(() -> RandomMatrices_DDRM.orthogonal(SIZE, DIMENSION, random))
            .limit(SUBSPACES)
            .toList();
    var operator = MatrixOperator.of(CommonOps_DDRM.identity(OBSERVED, SIZE));
    TrainedNetwork network =
        NeumannNetwork.of(operator, Noise.none())
            .withRegulariser(Regulariser.PERCEPTRON, 64, 3)
            .withSteps(4000)
            .train(
                Samples.concat(bases.stream().map(basis -> draw(basis, 20_000, random)).toList()),
                ExampleData.SEED);
    System.out.printf(
        "%s%nvalidation error %.4f, of a squared length of %d%n",
        network, network.validationError(), DIMENSION);
    // The network only ever gives R what F lets through, so that is where R is probed.
    UnaryOperator<Samples> regulariser =
        x -> network.applyRegulariser(operator.adjoint(operator.apply(x)));
    System.out.println(
        "median |R(mean of u and v) - mean of R(u) and R(v)| / |R(mean of u and v)|, by"
            + " subspaces:");
    for (int i = 0; i < SUBSPACES; i++) {
      for (int j = i; j < SUBSPACES; j++) {
        Samples u = draw(bases.get(i), 1000, random);
        Samples v = draw(bases.get(j), 1000, random);
        Scores departure =
            Metrics.relativeError(
                regulariser.apply(mean(u, v)), mean(regulariser.apply(u), regulariser.apply(v)));
        System.out.printf("u from %d, v from %d: %.3f%n", i + 1, j + 1, departure.median());
      }
    }
  }

  private static Samples draw(DMatrixRMaj basis, int count, Random random) {
    DMatrixRMaj coordinates = RandomMatrices_DDRM.rectangleGaussian(count, DIMENSION, 0, 1, random);
    return Samples.of(CommonOps_DDRM.multTransB(coordinates, basis, null));
  }

  private static Samples mean(Samples a, Samples b) {
    return Samples.of(CommonOps_DDRM.add(0.5, a.toMatrix(), 0.5, b.toMatrix(), null));
  }
}
