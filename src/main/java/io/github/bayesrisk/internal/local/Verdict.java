package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;

/**
 * What held-out frames say of a stage: how far to follow it, as in {@link Round}, and the share of
 * their squared error that this removes. All three are 0 if it is not to be followed.
 */
record Verdict(double length, double pull, double gain) {
  /** The mean of overlapping patches is too cautious, so the best length is often above 1. */
  private static final double LONGEST = 2.5;

  /** What frames gain must be this many times what others lose, or the gain may be luck. */
  private static final double ODDS = 2;

  /** By least squares, if that gains at least this share. */
  static Verdict of(List<Frame> frames, List<Round.Move> moves, double leastGain) {
    List<double[]> products =
        Parallel.map(frames.size(), i -> products(frames.get(i), moves.get(i)));
    double[] plain = new double[6];
    products.forEach(each -> Vectors.addScaled(plain, 1, each));
    // Each frame counts by its relative gain, as in a mean PSNR, or a few busy ones would decide.
    double floor = 0.1 * plain[0] / frames.size() + Double.MIN_NORMAL;
    products.forEach(each -> Vectors.scale(each, 1 / (each[0] + floor)));
    double[] sum = new double[6];
    products.forEach(each -> Vectors.addScaled(sum, 1, each));
    double pulls = (1 + 1e-6) * sum[5] + Double.MIN_NORMAL;
    double apart = sum[3] - sum[4] * sum[4] / pulls + Double.MIN_NORMAL;
    double length = Math.max(0, Math.min(LONGEST, (sum[1] - sum[2] * sum[4] / pulls) / apart));
    double pull = Math.max(-LONGEST, Math.min(LONGEST, (sum[2] - length * sum[4]) / pulls));
    double gained = 0;
    double lost = 0;
    for (double[] each : products) {
      double gain = gain(each, length, pull);
      gained += Math.max(0, gain);
      lost += Math.max(0, -gain);
    }
    return gained > ODDS * lost
            && gained - lost > leastGain * sum[0]
            && gain(plain, length, pull) > 0
        ? new Verdict(length, pull, (gained - lost) / sum[0])
        : new Verdict(0, 0, 0);
  }

  private static double gain(double[] sums, double length, double pull) {
    return length * (2 * sums[1] - length * sums[3] - 2 * pull * sums[4])
        + pull * (2 * sums[2] - pull * sums[5]);
  }

  /** The inner products ee, ec, es, cc, cs and ss of the error, the change and the data step. */
  private static double[] products(Frame frame, Round.Move move) {
    float[] changes = move.correction().change();
    double[] sums = new double[6];
    for (int i = 0; i < changes.length; i++) {
      double error = frame.error(i);
      double change = changes[i];
      double step = move.pull(i);
      sums[0] += error * error;
      sums[1] += error * change;
      sums[2] += error * step;
      sums[3] += change * change;
      sums[4] += change * step;
      sums[5] += step * step;
    }
    return sums;
  }
}
