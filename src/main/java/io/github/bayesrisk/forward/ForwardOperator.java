package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Memory;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/**
 * A linear map F from signals to observations. An implementation is immutable and thread-safe, and
 * {@link AdjointTest} checks it. {@link FunctionOperator} is the shortest way to one of your own.
 */
public interface ForwardOperator {
  /**
   * Applies F or Fᵀ to plain arrays, on one thread. It writes the whole result and changes no
   * input.
   */
  interface Worker {
    /** Writes F·signal to {@code observation}. */
    void apply(double[] signal, double[] observation);

    /** Writes Fᵀ·observation to {@code signal}. */
    void adjoint(double[] observation, double[] signal);

    /** How many arrays are best handed over together. */
    default int groupSize() {
      return 1;
    }

    /** {@link #apply} for each pair of arrays. */
    default void applyAll(List<double[]> signals, List<double[]> observations) {
      for (int i = 0; i < signals.size(); i++) {
        apply(signals.get(i), observations.get(i));
      }
    }

    /** {@link #adjoint} for each pair of arrays. */
    default void adjointAll(List<double[]> observations, List<double[]> signals) {
      for (int i = 0; i < signals.size(); i++) {
        adjoint(observations.get(i), signals.get(i));
      }
    }
  }

  /** F as X ↦ down·X·acrossᵀ on each channel of an image X. */
  record Axes(DMatrixRMaj down, DMatrixRMaj across) {
    @Override
    public String toString() {
      return down.numRows
          + "×"
          + down.numCols
          + " matrix down and "
          + across.numRows
          + "×"
          + across.numCols
          + " across";
    }
  }

  /** The shape of a signal x. */
  Shape inputShape();

  /** The shape of an observation Fx. */
  Shape outputShape();

  /** Fx for each sample x. */
  Samples apply(Samples signals);

  /** Fᵀy for each sample y: the exact transpose, boundary included. */
  Samples adjoint(Samples observations);

  /** What iterative solvers call. Overriding it saves them the copying to and from samples. */
  default Worker newWorker() {
    return new SamplesWorker(this, 1);
  }

  /**
   * F's matrix along each axis, if it is separable and no side exceeds 2,048. Solvers then need not
   * iterate.
   */
  default Optional<Axes> axes() {
    return Optional.empty();
  }

  /** This operator followed by another. */
  default ForwardOperator then(ForwardOperator next) {
    return new Composition(this, next);
  }

  /**
   * ‖F‖₂, the largest singular value, from at most 300 Lanczos steps. It is never too large, and is
   * right to about 1e-8, or to 1e-4 where very many singular values crowd at the top.
   */
  default double norm() {
    return OperatorNorm.of(this);
  }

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
