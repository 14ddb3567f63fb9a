package io.github.bayesrisk.forward;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A filter along one axis of row-major data, with its exact adjoint.
 *
 * <p>Away from the ends, the filter is the same sum of shifted copies everywhere, so it runs over
 * the whole array in a few long loops, whatever the axis. Outputs near the ends are then redone
 * from a list of terms that has the padding folded in. The adjoint reverses the kernel and
 * transposes the list.
 */
final class AxisFilter {
  /** Long loops work on this many values at a time, which stay in the first-level cache. */
  private static final int CHUNK = 1024;

  /** Lists of terms are padded with zero weights to a multiple of this. */
  private static final int TERMS = 4;

  private record Term(int output, int input, double weight) {}

  private final double[] kernel;
  private final int centre;
  private final int length;
  private final int stride;
  private final int[] endOutputs;
  private final int[][] endInputs;
  private final double[][] endWeights;

  private AxisFilter(
      double[] kernel, int centre, int length, int stride, int margin, List<Term> terms) {
    this.kernel = kernel;
    this.centre = centre;
    this.length = length;
    this.stride = stride;
    endOutputs = nearEnds(length, margin);
    endInputs = new int[endOutputs.length][];
    endWeights = new double[endOutputs.length][];
    List<Map<Integer, Double>> rows = new ArrayList<>();
    for (int i = 0; i < endOutputs.length; i++) {
      rows.add(new TreeMap<>());
    }
    for (Term term : terms) {
      int row = Arrays.binarySearch(endOutputs, term.output());
      if (row >= 0) {
        rows.get(row).merge(term.input(), term.weight(), Double::sum);
      }
    }
    for (int i = 0; i < endOutputs.length; i++) {
      int padded = TERMS * Parallel.parts(rows.get(i).size(), TERMS);
      endInputs[i] =
          Arrays.copyOf(
              rows.get(i).keySet().stream().mapToInt(input -> input * stride).toArray(), padded);
      endWeights[i] =
          Arrays.copyOf(
              rows.get(i).values().stream().mapToDouble(Double::doubleValue).toArray(), padded);
    }
  }

  /**
   * Output i is the sum over k of kernel[k] · input[i + k − kernel.length / 2], along an axis of
   * this length whose neighbours lie {@code stride} apart.
   */
  static AxisFilter of(double[] kernel, int length, int stride, Padding padding) {
    return new AxisFilter(
        kernel,
        kernel.length / 2,
        length,
        stride,
        kernel.length / 2,
        terms(kernel, length, padding));
  }

  /** The transpose of {@link #of}. */
  static AxisFilter adjointOf(double[] kernel, int length, int stride, Padding padding) {
    return new AxisFilter(
        Vectors.of(kernel.length, k -> kernel[kernel.length - 1 - k]),
        (kernel.length - 1) / 2,
        length,
        stride,
        margin(kernel),
        terms(kernel, length, padding).stream()
            .map(
                term ->
                    new Term(/* output= */ term.input(), /* input= */ term.output(), term.weight()))
            .toList());
  }

  /** Padding copies no input that is further than this from an end. */
  private static int margin(double[] kernel) {
    return kernel.length / 2 + 1;
  }

  private static int[] nearEnds(int length, int margin) {
    return IntStream.concat(
            IntStream.range(0, Math.min(margin, length)),
            IntStream.range(Math.max(margin, length - margin), length))
        .toArray();
  }

  /** Every term whose input or output is within the margin. */
  private static List<Term> terms(double[] kernel, int length, Padding padding) {
    List<Term> terms = new ArrayList<>();
    for (int output : nearEnds(length, 2 * margin(kernel))) {
      for (int k = 0; k < kernel.length; k++) {
        int input = padding.source(output + k - kernel.length / 2, length);
        if (input >= 0) {
          terms.add(new Term(output, input, kernel[k]));
        }
      }
    }
    return terms;
  }

  /** Space for {@link #apply}, for one thread. */
  static double[][] newScratch(int size) {
    return new double[3][Math.min(size, CHUNK)];
  }

  /** The part of the filtered values from {@code from} to {@code to - 1}, among {@code size}. */
  record Part(int from, int to, int size) {
    static Part whole(int size) {
      return new Part(0, size, size);
    }
  }

  /**
   * Writes a part of the filtered input to the output, from {@code offset} on. Unless this axis is
   * the first, the part must be the whole.
   */
  void apply(double[] input, Part part, double[] output, int offset, double[][] scratch) {
    int shift = offset - part.from();
    if (endOutputs.length < length) {
      int end = Math.min(part.to(), part.size() - (kernel.length - 1 - centre) * stride);
      for (int from = Math.max(part.from(), centre * stride); from < end; from += CHUNK) {
        int count = Math.min(CHUNK, end - from);
        sumShiftedCopies(input, from, count, scratch);
        System.arraycopy(scratch[0], 0, output, from + shift, count);
      }
    }
    for (int i = 0; i < endOutputs.length; i++) {
      int target = endOutputs[i] * stride;
      if (target >= part.from() && target < part.to()) {
        redoEnd(target + shift, endInputs[i], endWeights[i], input, part.size(), output);
      }
    }
  }

  /**
   * The copies give every array of the inner loops the same index, so that the JIT vectorises them.
   */
  private void sumShiftedCopies(double[] input, int from, int count, double[][] scratch) {
    double[] sum = scratch[0];
    double[] a = scratch[1];
    double[] b = scratch[2];
    int start = from - centre * stride;
    System.arraycopy(input, start, sum, 0, count);
    Vectors.scale(sum, kernel[0], count);
    for (int k = 1; k < kernel.length; k += 2) {
      boolean pair = k + 1 < kernel.length;
      System.arraycopy(input, start + k * stride, a, 0, count);
      System.arraycopy(input, start + (pair ? k + 1 : k) * stride, b, 0, count);
      Vectors.addTwo(sum, kernel[k], a, pair ? kernel[k + 1] : 0, b, count);
    }
  }

  /** Four terms at a time, held in registers while the loop runs along the edge. */
  private void redoEnd(
      int target, int[] sources, double[] weights, double[] input, int size, double[] output) {
    int lineStep = length * stride;
    // The edge is many short runs or a few long ones. The inner loop takes whichever is longer.
    boolean alongRuns = stride >= size / lineStep;
    int innerStep = alongRuns ? 1 : lineStep;
    int innerSpan = alongRuns ? stride : size - stride + 1;
    for (int k = 0; k < sources.length; k += TERMS) {
      int s0 = sources[k];
      int s1 = sources[k + 1];
      int s2 = sources[k + 2];
      int s3 = sources[k + 3];
      double w0 = weights[k];
      double w1 = weights[k + 1];
      double w2 = weights[k + 2];
      double w3 = weights[k + 3];
      for (int start = 0; start < (alongRuns ? size : stride); start += alongRuns ? lineStep : 1) {
        for (int at = start; at < start + innerSpan; at += innerStep) {
          double sum =
              (w0 * input[at + s0] + w1 * input[at + s1])
                  + (w2 * input[at + s2] + w3 * input[at + s3]);
          output[at + target] = k == 0 ? sum : output[at + target] + sum;
        }
      }
    }
  }
}
