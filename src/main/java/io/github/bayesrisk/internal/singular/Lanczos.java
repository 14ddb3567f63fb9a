package io.github.bayesrisk.internal.singular;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tridiagonal matrix T that stands for FFᵀ in sums of the form Σ yᵀf(FFᵀ)y, over some vectors
 * y. They are treated as one long vector, and three copies of them are all that it keeps.
 */
public final class Lanczos {
  /**
   * Of the vectors' coefficients that pass a filter.
   *
   * @param squares the sum of their squares
   * @param weighted the same with each one's s² as its weight
   */
  record Sums(double squares, double weighted) {
    static final Sums NONE = new Sums(0, 0);
  }

  /** A next vector that is this much shorter than the scale is rounding error: T is complete. */
  private static final double EXHAUSTED = 1e-13;

  /** A sum is trusted once the last fifth of the steps has changed it by only this share. */
  private static final double SETTLED = 0.03;

  /** So many passes of a gentle filter make a steep one. */
  private static final int PASSES = 16;

  private final Product gram;
  private final double total;
  private List<double[]> previous;
  private List<double[]> current;
  private List<double[]> next;
  private double[] diagonal = {};

  /** Entry i joins rows i and i + 1. */
  private double[] beside = {};

  private int size;
  private double length;
  private double scale;

  /** It overwrites the vectors. */
  public Lanczos(Product gram, List<double[]> vectors) {
    this.gram = gram;
    current = vectors;
    previous = vectors.stream().map(each -> new double[each.length]).toList();
    next = vectors.stream().map(each -> new double[each.length]).toList();
    total = dot(vectors, vectors);
    length = Math.sqrt(total);
  }

  private static double dot(List<double[]> a, List<double[]> b) {
    return IntStream.range(0, a.size()).mapToDouble(k -> Vectors.dot(a.get(k), b.get(k))).sum();
  }

  int vectors() {
    return current.size();
  }

  /** About ‖F‖². */
  double scale() {
    return scale;
  }

  private boolean isComplete() {
    return size == 0 ? length == 0 : length <= EXHAUSTED * scale;
  }

  /** Takes steps until there are this many, or T is complete. */
  public void extendTo(int steps) {
    diagonal = Arrays.copyOf(diagonal, steps);
    beside = Arrays.copyOf(beside, steps);
    for (; size < steps && !isComplete(); size++) {
      Parallel.stopIfInterrupted();
      current.forEach(each -> Vectors.scale(each, 1 / length));
      gram.write(current, next);
      double along = dot(current, next);
      for (int k = 0; k < next.size(); k++) {
        Vectors.addTwo(
            next.get(k), -along, current.get(k), -length, previous.get(k), next.get(k).length);
      }
      length = Math.sqrt(dot(next, next));
      diagonal[size] = along;
      beside[size] = length;
      scale = Math.max(scale, along + length);
      List<double[]> spare = previous;
      previous = current;
      current = next;
      next = spare;
    }
  }

  /** Through a filter near exp(−s² / edge), whose steep tail keeps the strong coefficients out. */
  Sums below(double edge) {
    return below(edge, size);
  }

  /** The squared length of what Tikhonov takes off the vectors: through λ / (s² + λ). */
  public double shrunkBy(double lambda) {
    double[] u = Vectors.of(size, i -> i == 0 ? 1 : 0);
    filter(u, lambda);
    return total * Vectors.dot(u, u);
  }

  /** Whether more steps would leave {@link #below} as it is. A sum at rounding level counts. */
  boolean isSettled(double edge) {
    double now = below(edge).squares;
    return isComplete()
        || Math.abs(below(edge, size * 4 / 5).squares - now) <= SETTLED * now + 1e-24 * total;
  }

  private Sums below(double edge, int rows) {
    double[] u = Vectors.of(rows, i -> i == 0 ? 1 : 0);
    for (int pass = 0; pass < PASSES && Double.isFinite(edge); pass++) {
      filter(u, 2 * PASSES * edge);
    }
    double weighted = 0;
    for (int i = 0; i < rows; i++) {
      weighted += u[i] * (diagonal[i] * u[i] + (i + 1 < rows ? 2 * beside[i] * u[i + 1] : 0));
    }
    return new Sums(total * Vectors.dot(u, u), total * weighted);
  }

  /** Overwrites u with edge·(T + edge·I)⁻¹u. */
  private void filter(double[] u, double edge) {
    double[] pivots = Vectors.of(u.length, i -> diagonal[i] + edge);
    for (int i = 1; i < u.length; i++) {
      double factor = beside[i - 1] / pivots[i - 1];
      pivots[i] -= factor * beside[i - 1];
      u[i] -= factor * u[i - 1];
    }
    for (int i = u.length - 1; i >= 0; i--) {
      u[i] = (u[i] - (i + 1 < u.length ? beside[i] * u[i + 1] : 0)) / pivots[i];
    }
    Vectors.scale(u, edge);
  }
}
