package io.github.bayesrisk.io;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.graph.GraphFit;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.mixture.MixtureEstimator;
import io.github.bayesrisk.neural.TrainedNetwork;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Saves models and moments as plain {@code .npz} archives, which {@code numpy.load} opens without
 * pickle. Every number is kept exactly, and an existing file is replaced in one step.
 *
 * <p>A file that is missing, damaged, of another kind or from a newer release throws {@link
 * java.io.UncheckedIOException}.
 */
public final class ModelFiles {
  private static final String MAP = "low_rank_map";
  private static final String MIXTURE = "mixture";
  private static final String NETWORK = "network";
  private static final String REGRESSION = "regression";
  private static final String MOMENTS = "moments";

  private ModelFiles() {}

  /**
   * Saves a {@link LowRankMap}, {@link MixtureEstimator}, {@link GraphFit} or {@link
   * TrainedNetwork}. Solvers have nothing fitted to save.
   */
  public static void write(Estimator model, Path path) {
    if (model instanceof LowRankMap map) {
      MapFormat.add(new ModelArchive.Builder(MAP).text("description", map.description()), "", map)
          .write(path);
    } else if (model instanceof MixtureEstimator mixture) {
      MapFormat.addMixture(new ModelArchive.Builder(MIXTURE), mixture).write(path);
    } else if (model instanceof GraphFit fit) {
      RegressionFormat.add(new ModelArchive.Builder(REGRESSION), fit).write(path);
    } else if (model instanceof TrainedNetwork network) {
      NetworkFormat.add(new ModelArchive.Builder(NETWORK), network).write(path);
    } else {
      throw Require.invalid(
          "the model is a %s, but only a fitted map, mixture, regression or network can be saved",
          model.getClass().getName());
    }
  }

  /** Saves moments, to be merged with others or used for other problems later. */
  public static void write(Moments moments, Path path) {
    Moments.Parts parts = moments.toParts();
    new ModelArchive.Builder(MOMENTS)
        .text("description", moments.toString())
        .shape("shape", parts.shape())
        .integer("count", parts.count())
        .vector("mean", parts.mean().data)
        .vector("mean_remainder", parts.meanRemainder().data)
        .vector("omitted_variance", parts.omittedVariance().data)
        .matrix(parts.isRoot() ? "covariance_root" : "covariance", parts.matrix())
        .write(path);
  }

  /** A saved model of any kind. */
  public static Estimator read(Path path) {
    return read(path, Estimator.class);
  }

  /**
   * What was saved, as the type expected: {@code read(path, LowRankMap.class)} or {@code
   * Moments.class}.
   */
  public static <T> T read(Path path, Class<T> type) {
    return read(path, type, null);
  }

  /**
   * A saved network whose operator was too large to store: one that is not separable, and whose
   * matrix has over 2²⁴ entries. Any operator but the one that it was trained for is refused.
   */
  public static TrainedNetwork read(Path path, ForwardOperator operator) {
    return read(path, TrainedNetwork.class, operator);
  }

  private static <T> T read(Path path, Class<T> type, @Nullable ForwardOperator operator) {
    return Failures.reading(
        path,
        () -> {
          var archive = new ModelArchive(path);
          Object content =
              switch (archive.kind()) {
                case MAP -> MapFormat.read(archive, "");
                case MIXTURE -> MapFormat.readMixture(archive);
                case NETWORK -> NetworkFormat.read(archive, operator);
                case REGRESSION -> RegressionFormat.read(archive);
                case MOMENTS -> readMoments(archive);
                default ->
                    throw new IOException(
                        "it holds a model of the kind '"
                            + archive.kind()
                            + "', which this release does not know: upgrade bayesrisk");
              };
          if (!type.isInstance(content)) {
            String actual = content.getClass().getSimpleName();
            throw new IOException(
                "it holds "
                    + actual
                    + ", not "
                    + type.getSimpleName()
                    + ": use ModelFiles.read(path, "
                    + actual
                    + ".class)");
          }
          return type.cast(content);
        });
  }

  private static Moments readMoments(ModelArchive archive) throws IOException {
    boolean isRoot = archive.has("covariance_root");
    return Moments.fromParts(
        new Moments.Parts(
            archive.shape("shape"),
            archive.integer("count"),
            archive.matrix("mean"),
            archive.matrix("mean_remainder"),
            archive.matrix("omitted_variance"),
            archive.matrix(isRoot ? "covariance_root" : "covariance"),
            isRoot));
  }
}
