package io.github.bayesrisk.internal.support;

/** A NaN or an infinity among samples. */
public final class NonFiniteValue extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final int sample;
  private final int position;
  private final double value;

  /** The value at this position of this sample. */
  public NonFiniteValue(int sample, int position, double value) {
    super(
        "sample "
            + sample
            + " is "
            + value
            + " at position "
            + position
            + ", but values must be finite");
    this.sample = sample;
    this.position = position;
    this.value = value;
  }

  /** The refusal of samples that were let in with NaN as a mask, by work that cannot take one. */
  public static IllegalArgumentException masked() {
    return Require.invalid(
        "the samples hold NaN, which only Restoration and Noise.estimate take as a mask: give those"
            + " values a number with withNaNAs(0)");
  }

  /** The same fault, for a batch that has this many samples before it. */
  public NonFiniteValue afterSamples(int count) {
    return new NonFiniteValue(count + sample, position, value);
  }
}
