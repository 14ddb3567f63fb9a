package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.support.Memory;
import org.ejml.data.DMatrixRMaj;

/**
 * A linear map F from signals to observations. An implementation is immutable and thread-safe, and
 * {@link AdjointTest} checks it.
 */
public interface ForwardOperator {
  /** The shape of a signal x. */
  Shape inputShape();

  /** The shape of an observation Fx. */
  Shape outputShape();

  /** Fx for each sample x. */
  Samples apply(Samples signals);

  /** Fᵀy for each sample y: the exact transpose, boundary included. */
  Samples adjoint(Samples observations);

  /** F as a dense outputs × inputs matrix. It applies the adjoint once for each output. */
  default DMatrixRMaj toMatrix() {
    int outputs = outputShape().size();
    int inputs = inputShape().size();
    Memory.requireMatrix(outputs, inputs, 1.2, "use apply and adjoint, which need no matrix");
    var matrix = new DMatrixRMaj(outputs, inputs);
    int step = Math.max(1, (1 << 20) / Math.max(inputs, outputs));
    for (int first = 0; first < outputs; first += step) {
      var units = new DMatrixRMaj(Math.min(step, outputs - first), outputs);
      for (int i = 0; i < units.numRows; i++) {
        units.set(i, first + i, 1);
      }
      adjoint(Samples.wrap(units, outputShape()))
          .copyTo(0, units.numRows, matrix.data, first * inputs);
    }
    return matrix;
  }
}
