package io.github.bayesrisk.neural;

import java.util.List;
import java.util.Optional;
import org.bytedeco.pytorch.Scalar;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.TensorOptional;
import org.bytedeco.pytorch.TensorVector;
import org.bytedeco.pytorch.global.torch;
import org.jspecify.annotations.Nullable;

/**
 * The regularisers, as functions of their weights. Each takes a sample in a row, turns it into
 * features, and those into a row again.
 */
record Layers(NetworkLayout layout, FoldedImages images) {
  private static final String FIRST = "first";
  private static final String LAST = "last";
  private static final int FILTER = 5;

  /** A filter's φ has this many knots, evenly spread over this many standard deviations. */
  private static final int KNOTS = 33;

  private static final double KNOT_RANGE = 4;

  /** More hidden layers than this start smaller, so that together they add no more variance. */
  private static final double FULL_SIZE_LAYERS = 3;

  /**
   * Turns features into {@code outputs} others. With a gain of 1 it starts by keeping their size.
   */
  private interface Layer {
    Tensor apply(Weights weights, Tensor features, int outputs, double gain);
  }

  /** R. */
  Tensor regulariser(Weights weights, Tensor rows) {
    return Tensors.keepResult(
        () -> {
          if (layout.regulariser() != Regulariser.CNN) {
            return output(weights, features(weights, List.of(rows), null));
          }
          return images.unfold(
              FoldedImages.inTiles(
                  List.of(images.fold(rows)),
                  layout.depth() + 2,
                  tile ->
                      plusLinear(
                          weights, tile.get(0), cnnOutput(weights, cnnFeatures(weights, tile)))));
        });
  }

  /** The features of several rows for each sample, on top of those of an earlier block. */
  Tensor features(Weights weights, List<Tensor> rows, @Nullable Tensor earlier) {
    return Tensors.keepResult(
        () ->
            switch (layout.regulariser()) {
              case CNN -> {
                Tensor cells = join(rows.stream().map(images::fold).toList());
                yield FoldedImages.inTiles(
                    earlier == null ? List.of(cells) : List.of(cells, earlier),
                    layout.depth() + 1,
                    tile -> cnnFeatures(weights, tile));
              }
              case PERCEPTRON ->
                  hidden(
                      Layers::dense,
                      weights,
                      plus(dense(weights.within(FIRST), join(rows), layout.width(), 1), earlier));
              // A filter bank has no features to hand on, so its image stands in for them.
              case FILTER_BANK -> plus(rows.get(0), earlier);
            });
  }

  /** The row that features stand for. It starts as zero. */
  Tensor output(Weights weights, Tensor features) {
    return Tensors.keepResult(
        () ->
            switch (layout.regulariser()) {
              case CNN ->
                  images.unfold(
                      FoldedImages.inTiles(
                          List.of(features), 1, tile -> cnnOutput(weights, tile.get(0))));
              case PERCEPTRON -> last(Layers::dense, weights, features, images.shape().size(), 0);
              case FILTER_BANK -> filterBank(weights, features);
            });
  }

  Tensor perceptron(Weights weights, Tensor rows, int outputs, double lastGain) {
    return last(Layers::dense, weights, features(weights, List.of(rows), null), outputs, lastGain);
  }

  /**
   * A weight as a training step sees it, with a gradient of its own. Gradients need few digits, so
   * a CNN's features are in bfloat16 where that is fast. Signals and every estimate keep single
   * precision.
   */
  static Tensor forTraining(NetworkLayout layout, String name, Tensor weight) {
    boolean coarse =
        PyTorch.HAS_BFLOAT16
            && layout.regulariser() == Regulariser.CNN
            && (name.contains(Weights.HIDDEN) || name.contains(LAST));
    return (coarse ? weight.to(torch.ScalarType.BFloat16) : weight).detach().requires_grad_();
  }

  /** Of cells alone, or of cells and the features of an earlier block. */
  private Tensor cnnFeatures(Weights weights, List<Tensor> inputs) {
    Tensor cells = inputs.get(0);
    Tensor earlier = inputs.size() > 1 ? inputs.get(1) : null;
    Weights first = weights.within(FIRST);
    Optional<Tensor> whitening =
        weights.fixed(FixedWeights.WHITENING).filter(unused -> earlier == null);
    Tensor features =
        whitening
            .map(
                matrix ->
                    extendedConvolution(
                        cells,
                        matrix(first, cells, layout.width(), FoldedImages.KERNEL, 1).mm(matrix),
                        bias(first, layout.width())))
            .orElseGet(() -> convolution(first, cells, layout.width(), 1));
    return hidden(Layers::convolution, weights, plus(features, earlier));
  }

  private Tensor cnnOutput(Weights weights, Tensor features) {
    int side = FoldedImages.cellSide(images.shape());
    return last(Layers::convolution, weights, features, side * side * images.shape().channels(), 0);
  }

  private Tensor plusLinear(Weights weights, Tensor cells, Tensor output) {
    return plus(
        output,
        weights
            .fixed(FixedWeights.LINEAR)
            .map(matrix -> extendedConvolution(cells, matrix, new TensorOptional()))
            .orElse(null));
  }

  private Tensor hidden(Layer layer, Weights weights, Tensor input) {
    double gain = Math.min(1, Math.sqrt(FULL_SIZE_LAYERS / layout.layersInARow()));
    Tensor features = input;
    for (int i = 0; i < layout.depth(); i++) {
      Tensor before = features;
      Weights own = weights.within(Weights.HIDDEN + i);
      features =
          Tensors.keepResult(
              () -> layer.apply(own, before.relu(), layout.width(), gain).add_(before));
    }
    return features;
  }

  private static Tensor last(
      Layer layer, Weights weights, Tensor features, int outputs, double gain) {
    Tensor output = layer.apply(weights.within(LAST), features.relu(), outputs, gain);
    Tensor precise =
        output.scalar_type().intern() == torch.ScalarType.BFloat16
            ? output.to(torch.ScalarType.Float)
            : output;
    return weights.fixed(FixedWeights.GAIN).map(precise::mul).orElse(precise);
  }

  private static Tensor plus(Tensor tensor, @Nullable Tensor other) {
    return other == null ? tensor : tensor.add(other);
  }

  /** Side by side, as more channels or columns. */
  private static Tensor join(List<Tensor> parts) {
    return parts.size() == 1
        ? parts.get(0)
        : torch.cat(new TensorVector(parts.toArray(Tensor[]::new)), 1);
  }

  private static Tensor dense(Weights weights, Tensor rows, int outputs, double gain) {
    int inputs = (int) rows.size(1);
    return torch.linear(
        rows,
        weights.get("weight", outputs, inputs, gain / Math.sqrt(inputs)),
        bias(weights, outputs));
  }

  private static Tensor convolution(Weights weights, Tensor cells, int outputs, double gain) {
    Tensor kernels =
        kernels(
            matrix(weights, cells, outputs, FoldedImages.KERNEL, gain), cells, FoldedImages.KERNEL);
    return convolve(cells.to(kernels.scalar_type()), kernels, bias(weights, outputs));
  }

  /** For kernels that amplify fine detail, to which padding with zeros would be a glaring edge. */
  private Tensor extendedConvolution(Tensor cells, Tensor matrix, TensorOptional bias) {
    return convolve(
        images.extended(cells), kernels(matrix, cells, FoldedImages.KERNEL), bias, 0, 0);
  }

  private Tensor filterBank(Weights weights, Tensor rows) {
    return FoldedImages.toRows(
        FoldedImages.inTiles(
            List.of(FoldedImages.toImages(rows, images.shape())),
            FILTER - 1,
            tile -> {
              Tensor pixels = tile.get(0);
              Tensor kernels =
                  kernels(matrix(weights, pixels, layout.width(), FILTER, 1), pixels, FILTER);
              // Filters that sum to zero answer to edges and texture, and not to brightness.
              kernels = kernels.sub(kernels.mean(new long[] {1, 2, 3}, true, null));
              Tensor responses = convolve(pixels, kernels, new TensorOptional());
              Tensor influences =
                  interpolate(weights.get("knots", layout.width(), KNOTS, 0), responses);
              return convolve(influences, kernels.transpose(0, 1).flip(2, 3), new TensorOptional());
            }));
  }

  /** Each channel through the piecewise-linear function in its row of the table. */
  private static Tensor interpolate(Tensor table, Tensor images) {
    Tensor position =
        Tensors.clamp(
            images
                .transpose(0, 1)
                .reshape(table.size(0), -1)
                .mul(new Scalar((KNOTS - 1) / KNOT_RANGE))
                .add_(new Scalar((KNOTS - 1) / 2.0)),
            0,
            KNOTS - 1.001);
    Tensor knot = position.detach().nan_to_num().to(torch.ScalarType.Long);
    Tensor slopes = table.diff();
    return table
        .gather(1, knot)
        .addcmul(slopes.gather(1, knot), position.frac())
        .view(images.size(1), images.size(0), images.size(2), images.size(3))
        .transpose(0, 1);
  }

  /** A kernel in each row. A signal has only one row, and so have its kernels. */
  private static Tensor matrix(Weights weights, Tensor images, int outputs, int side, double gain) {
    int inputs = (images.size(2) > 1 ? side : 1) * side * (int) images.size(1);
    return weights.get("weight", outputs, inputs, gain / Math.sqrt(inputs));
  }

  /** Stored with the channels last, which is the order that the fast kernels want. */
  private static Tensor kernels(Tensor matrix, Tensor images, int side) {
    return matrix.view(matrix.size(0), -1, side, images.size(1)).permute(0, 3, 1, 2);
  }

  private static TensorOptional bias(Weights weights, int outputs) {
    return new TensorOptional(weights.get("bias", 1, outputs, 0).view(outputs));
  }

  private static Tensor convolve(Tensor images, Tensor kernels, TensorOptional bias) {
    return convolve(images, kernels, bias, kernels.size(2) / 2, kernels.size(3) / 2);
  }

  private static Tensor convolve(
      Tensor images, Tensor kernels, TensorOptional bias, long... padding) {
    long[] ones = {1, 1};
    return torch.conv2d(images, kernels, bias, ones, padding, ones, 1);
  }
}
