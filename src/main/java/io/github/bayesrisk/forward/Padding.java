package io.github.bayesrisk.forward;

/**
 * What a filter sees beyond the edge of the signal {@code a b c d}. Each repeats as far as needed.
 */
public enum Padding {
  /** {@code c b | a b c d | c b}: torchvision's "reflect" and SciPy's "mirror". */
  MIRROR,
  /** {@code 0 0 | a b c d | 0 0}. */
  ZERO,
  /** {@code a a | a b c d | d d}. */
  EDGE,
  /** {@code c d | a b c d | a b}. */
  PERIODIC;

  /** The index whose value stands at {@code position}, or -1 for a zero. */
  int source(int position, int length) {
    return switch (this) {
      case MIRROR -> {
        int period = Math.max(1, 2 * length - 2);
        int phase = Math.floorMod(position, period);
        yield phase < length ? phase : period - phase;
      }
      case ZERO -> position >= 0 && position < length ? position : -1;
      case EDGE -> Math.max(0, Math.min(length - 1, position));
      case PERIODIC -> Math.floorMod(position, length);
    };
  }
}
