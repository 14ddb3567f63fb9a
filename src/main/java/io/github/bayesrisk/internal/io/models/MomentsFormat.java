package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.FrequencyBins;
import io.github.bayesrisk.internal.covariance.Spectrum;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.dense.Semidefinite;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.moments.Mean;
import io.github.bayesrisk.internal.moments.Sampling;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/**
 * The arrays of saved moments, which hold nothing but the mean, the covariance and a few counts.
 */
public final class MomentsFormat {
  private static final String ROOT = "covariance_root";
  private static final String MATRIX = "covariance";
  private static final String SPECTRUM = "spectrum";
  private static final String SHARE = "sample_share";

  private static final String UNSEEN = "unseen_variance";

  private MomentsFormat() {}

  public static ModelArchive.Builder add(ModelArchive.Builder archive, SignalMoments given) {
    SignalMoments moments = given.anonymised();
    Sampling sampling = moments.sampling();
    archive
        .shape("shape", moments.shape())
        .names("names", moments.names())
        .text("unit", moments.unit().name())
        .integer("count", moments.count())
        .number(SHARE, sampling.share())
        .number("effective_count", Double.isFinite(sampling.count()) ? sampling.count() : 0)
        .number(UNSEEN, sampling.unseen())
        .vector("mean", moments.mean().period())
        .vector("mean_remainder", moments.mean().remainder())
        .vector("omitted_variance", moments.omitted())
        .vector("diagonal", moments.structured().diagonal());
    if (moments.hasExplicit()) {
      ExplicitMoments explicit = moments.explicit();
      archive.matrix(
          explicit.isDense() ? MATRIX : ROOT,
          explicit.isDense()
              ? explicit.matrix(true)
              : Matrices.rows(explicit.root(true), 0, explicit.rankBound(true)));
    }
    moments.structured().spectrum().ifPresent(spectrum -> addSpectrum(archive, spectrum));
    return archive.integer(
        "terms", terms(moments.hasExplicit(), moments.structured().spectrum().isPresent()));
  }

  /** Saved as a check, because a file that has lost a term would still describe a covariance. */
  private static int terms(boolean explicit, boolean spectrum) {
    return (explicit ? 1 : 0) + (spectrum ? 1 : 0);
  }

  public static SignalMoments read(ModelArchive archive) throws IOException {
    Shape shape = archive.shape("shape");
    long count = archive.integer("count");
    Require.nonNegative("count", (double) count);
    double[] period = archive.matrix("mean").data;
    if (period.length == 0 || shape.size() % period.length != 0) {
      throw new IOException(
          "its mean has " + period.length + " values, which do not fill the shape " + shape);
    }
    double[] remainder =
        Require.finite(
            "the mean's remainder", archive.matrix("mean_remainder").data, period.length);
    var mean = new Mean(period, remainder, shape.size(), count);
    double[] omitted = variances(archive, "omitted_variance", shape.size(), shape.size());
    if (archive.version() == 1) {
      ExplicitMoments explicit = explicit(archive, mean, shape.size());
      // A matrix of fewer samples than dimensions was stationary, blended or shrunk, and not plain.
      boolean plain = count > (explicit.isDense() ? shape.size() : 0);
      return new SignalMoments(
          shape,
          Scale.Unit.NUMBERS,
          mean,
          explicit,
          StructuredCovariance.NONE,
          omitted,
          plain ? Sampling.ofCount(count) : Sampling.EXACT);
    }
    boolean hasExplicit = archive.has(ROOT) || archive.has(MATRIX);
    if (archive.integer("terms") != terms(hasExplicit, archive.has(SPECTRUM))) {
      throw new IOException("it is damaged: a term of its covariance is missing");
    }
    double effective =
        Require.nonNegative("the effective count", archive.number("effective_count"));
    return new SignalMoments(
            shape,
            Scale.Unit.valueOf(archive.text("unit")),
            mean,
            hasExplicit ? explicit(archive, mean, shape.size()) : null,
            new StructuredCovariance(
                archive.has(SPECTRUM) ? spectrum(archive, shape) : null,
                variances(archive, "diagonal", 1, shape.size())),
            omitted,
            new Sampling(
                Require.nonNegative("the samples' share", archive.number(SHARE)),
                effective > 0 ? effective : Double.POSITIVE_INFINITY,
                null,
                archive.version() < 3
                    ? 0
                    : Require.nonNegative("the unseen variance", archive.number(UNSEEN))))
        .withNames(archive.names("names"));
  }

  private static ExplicitMoments explicit(ModelArchive archive, Mean mean, int size)
      throws IOException {
    DMatrixRMaj matrix = archive.matrix(archive.has(ROOT) ? ROOT : MATRIX);
    Expect.shape(Shape.of(size), "the covariance's rows", Shape.of(matrix.numCols));
    return archive.has(ROOT)
        ? ExplicitMoments.ofRoot(Matrices.stack(matrix, Matrices.rowView(mean.value())))
        : ExplicitMoments.ofCovariance(
            mean.value(), matrix, Semidefinite.check("the covariance", matrix)::cholesky);
  }

  static ModelArchive.Builder addSpectrum(ModelArchive.Builder archive, Spectrum spectrum) {
    int bins = spectrum.bins().size();
    return archive
        .shape("spectrum_shape", spectrum.shape())
        .integers("spectrum_bins", spectrum.bins().counts())
        .matrix(
            SPECTRUM, DMatrixRMaj.wrap(bins, spectrum.blocks().length / bins, spectrum.blocks()));
  }

  static Spectrum spectrum(ModelArchive archive, Shape shape) throws IOException {
    Shape own = archive.shape("spectrum_shape");
    Expect.shape(Shape.of(shape.size()), "the spectrum's samples", own);
    var spectrum =
        new Spectrum(
            new FrequencyBins(own, archive.integers("spectrum_bins")),
            archive.matrix(SPECTRUM).data);
    if (!spectrum.isSemidefinite()) {
      throw new IOException("its spectrum is not that of a covariance");
    }
    return spectrum;
  }

  /** None, or as many as one of the two lengths. */
  private static double[] variances(ModelArchive archive, String name, int length, int otherLength)
      throws IOException {
    double[] values = archive.matrix(name).data;
    if (values.length > 0 && values.length != length) {
      Require.finite(name, values, otherLength);
    }
    Arrays.stream(values)
        .forEach(variance -> Require.nonNegative("a variance in " + name, variance));
    return values;
  }
}
