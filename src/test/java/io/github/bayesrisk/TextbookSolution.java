package io.github.bayesrisk;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;

/** The formula as it is printed, in plain EJML: the oracle for small, well-scaled problems. */
record TextbookSolution(SimpleMatrix input, SimpleMatrix cross, SimpleMatrix target) {
  static SimpleMatrix moment(DMatrixRMaj left, DMatrixRMaj right, boolean centred) {
    int count = left.numRows;
    SimpleMatrix centring = SimpleMatrix.identity(count).minus(centred ? 1.0 / count : 0);
    return centring
        .mult(SimpleMatrix.wrap(left))
        .transpose()
        .mult(centring.mult(SimpleMatrix.wrap(right)))
        .divide(count);
  }

  static TextbookSolution inverse(SimpleMatrix gamma, DMatrixRMaj operator, DMatrixRMaj noise) {
    SimpleMatrix f = SimpleMatrix.wrap(operator);
    return new TextbookSolution(
        f.mult(gamma).mult(f.transpose()).plus(SimpleMatrix.wrap(noise)),
        gamma.mult(f.transpose()),
        gamma);
  }

  TextbookSolution reversed() {
    return new TextbookSolution(target, cross.transpose(), input);
  }

  DMatrixRMaj map(int rank) {
    var root = input.svd(true);
    double largest = root.getSingleValue(0);
    double[] inverseRoots =
        Arrays.stream(root.getW().diag().getDDRM().data)
            .map(value -> value > 1e-13 * largest ? 1 / Math.sqrt(value) : 0)
            .toArray();
    SimpleMatrix whitening = SimpleMatrix.diag(inverseRoots).mult(root.getU().transpose());
    SimpleMatrix bracket = cross.mult(whitening.transpose());
    SimpleMatrix leading = bracket.svd(true).getU().cols(0, rank);
    return leading.mult(leading.transpose()).mult(bracket).mult(whitening).getDDRM();
  }

  double risk(DMatrixRMaj map) {
    SimpleMatrix a = SimpleMatrix.wrap(map);
    return target.trace()
        - 2 * a.mult(cross.transpose()).trace()
        + a.mult(input).mult(a.transpose()).trace();
  }
}
