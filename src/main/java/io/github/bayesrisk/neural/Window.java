package io.github.bayesrisk.neural;

import io.github.bayesrisk.data.Shape;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;

/** The part of an image that a CNN works on. Elsewhere its output is zero. */
record Window(int top, int left, int height, int width) {
  /** Pixels further than this from a hole added nothing on held-out training images. */
  private static final int MARGIN = 6;

  static Window whole(Shape shape) {
    return new Window(0, 0, shape.height(), shape.width());
  }

  /** The box around the pixels that have a gain of 0, with a margin. */
  static Window around(double[] gains, Shape shape) {
    int[] hidden =
        IntStream.range(0, gains.length)
            .filter(i -> gains[i] == 0)
            .map(i -> i / shape.channels())
            .toArray();
    if (hidden.length == 0) {
      return whole(shape);
    }
    var columns = Arrays.stream(hidden).map(i -> i % shape.width()).summaryStatistics();
    int top = Math.max(0, hidden[0] / shape.width() - MARGIN);
    int bottom = Math.min(shape.height(), hidden[hidden.length - 1] / shape.width() + 1 + MARGIN);
    int left = Math.max(0, columns.getMin() - MARGIN);
    int right = Math.min(shape.width(), columns.getMax() + 1 + MARGIN);
    return new Window(top, left, bottom - top, right - left);
  }

  Tensor cut(Tensor images) {
    return images.narrow(2, top, height).narrow(3, left, width);
  }

  /** Whole images, from the first rows and columns of {@code parts}. */
  Tensor paste(Tensor parts, Shape shape) {
    Tensor exact = parts.narrow(2, 0, height).narrow(3, 0, width);
    return equals(whole(shape))
        ? exact
        : torch.constant_pad_nd(
            exact, left, shape.width() - left - width, top, shape.height() - top - height);
  }
}
