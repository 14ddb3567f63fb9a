package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.support.Require;
import java.util.Locale;
import java.util.Optional;

/**
 * The make-up of a network.
 *
 * @param blocks B
 * @param width the channels, hidden units or filters of the regulariser
 * @param depth the regulariser's hidden layers; a filter bank has none
 */
public record NetworkLayout(
    Architecture architecture, Regulariser regulariser, int blocks, int width, int depth) {
  private static final int MAX_COUNT = 100;
  private static final int MAX_WIDTH = 4096;

  /** Refuses more than 100 blocks or layers, and a width above 4,096. */
  public NetworkLayout {
    Require.within("blocks", blocks, 1, MAX_COUNT);
    Require.within("width", width, 1, MAX_WIDTH);
    Require.within("depth", depth, 0, MAX_COUNT);
    Regulariser needed = onlyRegulariser(architecture).orElse(regulariser);
    if (regulariser != needed) {
      throw Require.invalid(
          "the regulariser is %s, but must be %s for %s", regulariser, needed, architecture);
    } else if (regulariser == Regulariser.FILTER_BANK && depth != 0) {
      throw Require.invalid("depth is %d, but a filter bank has no hidden layers", depth);
    }
  }

  /** Its sizes come from searches on held-out training images, at budgets of a few minutes. */
  static NetworkLayout standard(Architecture architecture, ForwardOperator operator) {
    Shape shape = operator.inputShape();
    Regulariser regulariser =
        onlyRegulariser(architecture)
            .orElse(isImage(shape) ? Regulariser.CNN : Regulariser.PERCEPTRON);
    if (regulariser == Regulariser.CNN && architecture == Architecture.NEUMANN_FROM_OPTIMUM) {
      return new NetworkLayout(architecture, regulariser, 2, 48, 3);
    } else if (regulariser == Regulariser.CNN
        && architecture == Architecture.PRECONDITIONED_NEUMANN
        && operator.outputShape().size() < shape.size()) {
      // Each term of the series fills in only a part of what F loses, so more and smaller ones do
      // better.
      return new NetworkLayout(architecture, regulariser, 6, 32, 2);
    }
    return standard(architecture, regulariser, 3);
  }

  static NetworkLayout standard(Architecture architecture, Regulariser regulariser, int blocks) {
    return switch (regulariser) {
      case CNN -> new NetworkLayout(architecture, regulariser, blocks, 64, 3);
      case PERCEPTRON -> new NetworkLayout(architecture, regulariser, blocks, 256, 1);
      case FILTER_BANK -> new NetworkLayout(architecture, regulariser, blocks, 16, 0);
    };
  }

  static NetworkLayout ofDenoiser() {
    return new NetworkLayout(Architecture.RESIDUAL_AUTOENCODER, Regulariser.CNN, 1, 64, 8);
  }

  private static Optional<Regulariser> onlyRegulariser(Architecture architecture) {
    return switch (architecture) {
      case TNRD -> Optional.of(Regulariser.FILTER_BANK);
      case GENERATIVE_PRIOR -> Optional.of(Regulariser.PERCEPTRON);
      default -> Optional.empty();
    };
  }

  /** Whether samples of this shape are treated as images, and not as vectors. */
  private static boolean isImage(Shape shape) {
    return !shape.isFlat() && !shape.isVolume() && shape.dimensions().length <= 3;
  }

  /** The hidden layers that features pass through one after another. */
  int layersInARow() {
    return architecture == Architecture.NEUMANN_FROM_OPTIMUM ? blocks * depth : depth;
  }

  /** The values that applying the network to one sample holds at once, roughly. */
  double valuesToApply(Shape shape) {
    if (regulariser == Regulariser.PERCEPTRON) {
      return activations(shape);
    }
    double handedOn =
        architecture == Architecture.NEUMANN_FROM_OPTIMUM
            ? (blocks + 1.0) * width * cells(shape)
            : 0;
    return activations(shape) * FoldedImages.shareInTile(cells(shape))
        + handedOn
        + 5.0 * blocks * shape.size();
  }

  private double cells(Shape shape) {
    int side = regulariser == Regulariser.CNN ? FoldedImages.cellSide(shape) : 1;
    return (double) shape.size() / shape.channels() / side / side;
  }

  /** The values that one regulariser holds at once for one sample, roughly. */
  double activations(Shape shape) {
    return switch (regulariser) {
      case CNN -> (3.0 * depth + 2) * width * cells(shape);
      case PERCEPTRON -> (3.0 * depth + 2) * width + shape.size();
      case FILTER_BANK -> 14.0 * width * cells(shape);
    };
  }

  @Override
  public String toString() {
    return architecture == Architecture.GENERATIVE_PRIOR
        ? architecture + " of width " + width
        : String.format(
            Locale.ROOT,
            "%s of %d blocks (%s, width %d)",
            architecture,
            blocks,
            regulariser,
            width);
  }
}
