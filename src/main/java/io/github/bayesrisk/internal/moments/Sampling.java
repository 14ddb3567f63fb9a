package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * How moments came from samples, which decides how much larger errors are on new samples than the
 * moments say.
 *
 * @param share the weight of the explicit covariance in the whole, or 0 if there is none
 * @param count how many samples of equal weight it is worth; infinite if it was given as exact
 * @param examples those samples, if they are at hand
 * @param unseen the variance of a new sample that the covariance is known to lack, beyond what the
 *     count implies. It adds to every error, and changes no map
 */
public record Sampling(double share, double count, @Nullable Examples examples, double unseen) {
  /** With no variance that is known to be lacking. */
  public Sampling(double share, double count, @Nullable Examples examples) {
    this(share, count, examples, 0);
  }

  /** For moments with no explicit covariance. */
  public static final Sampling NONE = new Sampling(0, Double.POSITIVE_INFINITY, null);

  /** For a covariance that is taken to be the true one. */
  public static final Sampling EXACT = new Sampling(1, Double.POSITIVE_INFINITY, null);

  /**
   * With this many samples for each dimension, new samples have errors at most 6% larger, and the
   * covariance alone tells by how much.
   */
  private static final int PLENTY = 32;

  /** For the plain moments of this many samples, which are not at hand. */
  public static Sampling ofCount(long count) {
    return new Sampling(1, (double) count, null);
  }

  /** For the plain moments of these samples, held as a matrix. */
  static Sampling of(Samples samples) {
    boolean plenty =
        samples.count() > (long) PLENTY * samples.shape().size() && samples.groups().isEmpty();
    return new Sampling(
        1, samples.count(), plenty ? null : Examples.enough(samples, Examples.ENOUGH));
  }

  /** Whether new samples have larger errors than the moments say. */
  public boolean isOptimistic() {
    return examples != null || Double.isFinite(count);
  }

  /** Whether that is so, and there are enough independent samples to tell by how much. */
  public boolean canValidate() {
    return isOptimistic() && (examples != null ? examples.groupCount() : count) >= 2;
  }

  /** Without the samples. What they showed of repeats and groups goes into the count. */
  public Sampling withoutExamples() {
    return examples == null
        ? this
        : new Sampling(
            share,
            Math.max(1, count * examples.groupCount() / examples.samples().count()),
            null,
            unseen);
  }

  /** Once the explicit covariance and the mean are scaled; see {@link Examples#diluted}. */
  Sampling diluted(
      double factor,
      double meanFactor,
      boolean stillAlone,
      @Nullable UnaryOperator<DMatrixRMaj> toNewRoot) {
    return new Sampling(
        factor * share,
        count,
        examples == null ? null : examples.diluted(factor, meanFactor, stillAlone, toNewRoot),
        factor * unseen);
  }

  /**
   * For the sum of two covariances, where new samples will be like these examples if there are any.
   */
  Sampling blend(Sampling other) {
    return sum(other, examples != null ? examples : other.examples);
  }

  /** For the sum of two covariances, where new samples will be like those of both. */
  Sampling merge(Sampling other) {
    Examples theirs = other.examples;
    Examples both = examples == null || theirs == null ? null : examples.and(theirs).orElse(null);
    return both != null ? sum(other, both) : withoutExamples().sum(other.withoutExamples(), null);
  }

  /** The count is Kish's effective sample size. */
  private Sampling sum(Sampling other, @Nullable Examples kept) {
    double total = share + other.share;
    double squares = share * share / count + other.share * other.share / other.count;
    return new Sampling(
        total,
        squares > 0 ? total * total / squares : Double.POSITIVE_INFINITY,
        kept,
        kept == null ? unseen + other.unseen : 0);
  }
}
