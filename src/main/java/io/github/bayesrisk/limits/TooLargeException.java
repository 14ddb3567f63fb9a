package io.github.bayesrisk.limits;

import org.jspecify.annotations.Nullable;

/**
 * A job does not fit in the heap, or needs an array longer than Java allows. The message names the
 * job and a way out. What the job had allocated is garbage by now, so the program can go on.
 */
public final class TooLargeException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final boolean moreHeapHelps;

  /**
   * A refusal.
   *
   * @param job what was asked for, such as "the PSNR of 3 samples"
   * @param reason the limit that it met, as a clause
   * @param moreHeapHelps whether a larger {@code -Xmx} lifts that limit
   * @param wayOut what else to do, as an imperative
   * @param cause the failure that showed it, if any
   */
  public TooLargeException(
      String job, String reason, boolean moreHeapHelps, String wayOut, @Nullable Throwable cause) {
    super(
        job
            + " is too large, as "
            + reason
            + ": "
            + (moreHeapHelps ? "raise -Xmx, or " : "")
            + wayOut,
        cause);
    this.reason = reason;
    this.moreHeapHelps = moreHeapHelps;
  }

  /** The limit that the job met. */
  public String reason() {
    return reason;
  }

  /** Whether a larger {@code -Xmx} lifts that limit. */
  public boolean moreHeapHelps() {
    return moreHeapHelps;
  }
}
