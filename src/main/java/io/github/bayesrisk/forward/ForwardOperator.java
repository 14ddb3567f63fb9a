package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.SpectralNorm;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ejml.data.DMatrixRMaj;

/**
 * A linear map F from signals to observations. An implementation is immutable and thread-safe, and
 * {@link AdjointTest} checks it. {@link FunctionOperator} is the shortest way to one of your own,
 * and {@link WorkerOperator} the fastest.
 *
 * <p>An operator may state its structure, through {@link #isIdentity}, {@link #asDiagonal}, {@link
 * #asConvolution}, {@link #axes}, {@link #isDense} and {@link #resized}. Solvers ask for these, and
 * take the fastest method that the answers allow. One that states nothing works everywhere too.
 */
public interface ForwardOperator {
  /**
   * Applies F or Fᵀ to plain arrays, for one caller at a time. It writes the whole result and
   * changes no input.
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

  /**
   * F as one matrix along each spatial axis, the same for every channel. An image X becomes
   * down·X·acrossᵀ. A signal is an image of one row, and a volume has three matrices.
   */
  record Axes(List<DMatrixRMaj> matrices) {
    /** Keeps the matrices, in the order of the axes. */
    public Axes {
      matrices = List.copyOf(matrices);
      Require.within("the number of matrices", matrices.size(), 2, 3);
    }

    /** Those of an image. */
    public Axes(DMatrixRMaj down, DMatrixRMaj across) {
      this(List.of(down, across));
    }

    @Override
    public String toString() {
      return matrices.stream()
          .map(matrix -> matrix.numRows + "×" + matrix.numCols)
          .collect(Collectors.joining(" and ", "matrices of ", " along the axes"));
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
    return GroupWorker.bySamples(this, 1);
  }

  /**
   * F's matrix along each axis, if it is separable and no side exceeds 2,048. Solvers then need not
   * iterate.
   */
  default Optional<Axes> axes() {
    return Optional.empty();
  }

  /** Whether F changes neither the values nor their shape. */
  default boolean isIdentity() {
    return false;
  }

  /** The factor that F multiplies each value by, if it does nothing else. A mask has 0 and 1. */
  default Optional<double[]> asDiagonal() {
    return isIdentity() ? Optional.of(Vectors.of(inputShape().size(), i -> 1)) : Optional.empty();
  }

  /**
   * The convolution that F equals, at least away from the border. It guides solvers, as their
   * preconditioner for one, and never stands in for F.
   */
  default Optional<Convolution> asConvolution() {
    return Optional.empty();
  }

  /** Whether F multiplies by a dense matrix, so that factoring it costs little beside iterating. */
  default boolean isDense() {
    return false;
  }

  /**
   * The same measurement of a signal of another size, if F acts alike everywhere and the size
   * allows it. Networks then train on small crops.
   *
   * @param shape with the axes of the {@link #inputShape}
   */
  default Optional<ForwardOperator> resized(Shape shape) {
    return isIdentity() ? Optional.of(Identity.of(shape)) : Optional.empty();
  }

  /** The operators that {@link #then} joined to make this one, in order, or else this one alone. */
  default List<ForwardOperator> parts() {
    return List.of(this);
  }

  /** This operator followed by another. Its structure follows from theirs. */
  default ForwardOperator then(ForwardOperator next) {
    return Composition.of(this, next);
  }

  /**
   * ‖F‖₂, the largest singular value, from at most 300 Lanczos steps. It is never too large, and is
   * right to about 1e-8, or to 1e-4 where very many singular values crowd at the top.
   */
  default double norm() {
    return Memory.guard(() -> "the norm of " + this, "use a smaller shape", this::estimateNorm);
  }

  private double estimateNorm() {
    Optional<Axes> axes = axes();
    if (axes.isPresent()) {
      return axes.get().matrices().stream()
          .mapToDouble(SpectralNorm::of)
          .reduce(1, (a, b) -> a * b);
    }
    Worker worker = newWorker();
    return SpectralNorm.of(
        outputShape().size(),
        inputShape().size(),
        worker::apply,
        worker::adjoint,
        /* maxSteps= */ 300);
  }

  /** F as a dense outputs × inputs matrix. It applies the adjoint once for each output. */
  default DMatrixRMaj toMatrix() {
    int outputs = outputShape().size();
    int inputs = inputShape().size();
    DMatrixRMaj matrix =
        Memory.guard(
            () -> "the matrix of " + this,
            "use apply and adjoint, which need no matrix",
            () -> Matrices.allocate(outputs, inputs));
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
