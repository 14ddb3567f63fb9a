package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.AxisProducts;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ShortBlocks;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/** X ↦ down·X·acrossᵀ on each channel of an image X, at the cost of two small matrix products. */
public final class SeparableOperator implements ForwardOperator {
  private final Shape inputShape;
  private final DMatrixRMaj down;
  private final DMatrixRMaj across;

  private SeparableOperator(Shape inputShape, DMatrixRMaj down, DMatrixRMaj across) {
    this.inputShape = inputShape;
    this.down = down;
    this.across = across;
  }

  /** The operator with a copy of each matrix. A signal is an image of one row. */
  public static SeparableOperator of(Shape shape, DMatrixRMaj down, DMatrixRMaj across) {
    if (down.numCols != shape.height()
        || across.numCols != shape.width()
        || (shape.isFlat() ? down.numRows != 1 : down.numRows < 1)
        || across.numRows < 1) {
      throw Require.invalid(
          "there are %s, but shape %s needs %d and %d columns",
          new Axes(down, across), shape, shape.height(), shape.width());
    }
    return new SeparableOperator(
        shape, Require.finite("down", down).copy(), Require.finite("across", across).copy());
  }

  @Override
  public Shape inputShape() {
    return inputShape;
  }

  @Override
  public Shape outputShape() {
    return WorkerOperator.withSides(inputShape, down.numRows, across.numRows);
  }

  @Override
  public Samples apply(Samples signals) {
    Expect.shape(inputShape, "the signals", signals);
    return multiply(signals, down, across, outputShape());
  }

  @Override
  public Samples adjoint(Samples observations) {
    Expect.shape(outputShape(), "the observations", observations);
    return multiply(observations, Matrices.transpose(down), Matrices.transpose(across), inputShape);
  }

  private static Samples multiply(
      Samples images, DMatrixRMaj left, DMatrixRMaj right, Shape shape) {
    return images.mapBlocks(
        shape, new ShortBlocks(rows -> AxisProducts.multiply(rows, left, right, shape.channels())));
  }

  @Override
  public Optional<Axes> axes() {
    return Optional.of(new Axes(down.copy(), across.copy()));
  }

  @Override
  public String toString() {
    return "separable operator from " + inputShape + " to " + outputShape();
  }
}
