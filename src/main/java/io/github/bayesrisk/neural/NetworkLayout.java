package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Shape;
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

  static NetworkLayout standard(Architecture architecture, Shape shape) {

    return standard(
        architecture,
        onlyRegulariser(architecture)
            .orElse(isImage(shape) ? Regulariser.CNN : Regulariser.PERCEPTRON),
        3);
  }

  static NetworkLayout standard(Architecture architecture, Regulariser regulariser, int blocks) {
    return switch (regulariser) {
      case CNN -> new NetworkLayout(architecture, regulariser, blocks, 64, 3);
      case PERCEPTRON -> new NetworkLayout(architecture, regulariser, blocks, 256, 1);
      case FILTER_BANK -> new NetworkLayout(architecture, regulariser, blocks, 16, 0);
    };
  }

  private static Optional<Regulariser> onlyRegulariser(Architecture architecture) {
    return switch (architecture) {
      case TNRD -> Optional.of(Regulariser.FILTER_BANK);
      case GENERATIVE_PRIOR -> Optional.of(Regulariser.PERCEPTRON);
      default -> Optional.empty();
    };
  }

  /** Whether samples of this shape are treated as images, and not as vectors. */
  static boolean isImage(Shape shape) {
    return !shape.isFlat() && shape.dimensions().length <= 3;
  }

  /** The values that one regulariser holds at once for one sample, roughly. */
  double activations(Shape shape) {
    return switch (regulariser) {
      case CNN ->
          (3.0 * depth + 2) * width * shape.size() / shape.channels() / Layers.folded(shape);
      case PERCEPTRON -> (3.0 * depth + 2) * width + shape.size();
      case FILTER_BANK -> 14.0 * width * shape.size() / shape.channels();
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
