package io.github.bayesrisk.io;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.mixture.MixtureEstimator;
import io.github.bayesrisk.support.Require;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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
  private static final String MOMENTS = "moments";

  private ModelFiles() {}

  /**
   * Saves a {@link LowRankMap} or a {@link MixtureEstimator}. Solvers have nothing fitted to save.
   */
  public static void write(Estimator model, Path path) {
    if (model instanceof LowRankMap map) {
      addMap(new ModelArchive.Builder(MAP).text("description", map.description()), "", map)
          .write(path);
    } else if (model instanceof MixtureEstimator mixture) {
      writeMixture(mixture, path);
    } else {
      throw Require.invalid(
          "the model is a %s, but only a LowRankMap or a MixtureEstimator can be saved",
          model.getClass().getName());
    }
  }

  private static ModelArchive.Builder addMap(
      ModelArchive.Builder archive, String suffix, LowRankMap map) {
    return archive
        .shape("input_shape", map.inputShape())
        .shape("output_shape", map.outputShape())
        .matrix("encoder" + suffix, map.encoder())
        .matrix("decoder" + suffix, map.decoder())
        .vector("bias" + suffix, map.bias());
  }

  private static void writeMixture(MixtureEstimator mixture, Path path) {
    var archive = new ModelArchive.Builder(MIXTURE).text("description", mixture.description());
    double[] logWeights = new double[mixture.size()];
    for (int k = 0; k < logWeights.length; k++) {
      MixtureEstimator.Component component = mixture.component(k);
      logWeights[k] = component.logWeight();
      addMap(archive, "_" + k, component.map())
          .vector("squared_errors_" + k, component.squaredErrors().data)
          .vector("mean_" + k, component.mean().data)
          .matrix("whitening_" + k, component.whitening())
          .matrix("normals_" + k, component.normals());
    }
    archive.vector("log_weights", logWeights).write(path);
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
    return Failures.reading(
        path,
        () -> {
          var archive = new ModelArchive(path);
          Object content =
              switch (archive.kind()) {
                case MAP -> readMap(archive, "");
                case MIXTURE -> readMixture(archive);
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

  private static LowRankMap readMap(ModelArchive archive, String suffix) throws IOException {
    return LowRankMap.of(archive.matrix("encoder" + suffix), archive.matrix("decoder" + suffix))
        .withBias(archive.matrix("bias" + suffix).data)
        .withShapes(archive.shape("input_shape"), archive.shape("output_shape"))
        .withDescription(archive.text("description"));
  }

  private static MixtureEstimator readMixture(ModelArchive archive) throws IOException {
    List<MixtureEstimator.Component> components = new ArrayList<>();
    for (double logWeight : archive.matrix("log_weights").data) {
      String suffix = "_" + components.size();
      components.add(
          new MixtureEstimator.Component(
              readMap(archive, suffix),
              archive.matrix("squared_errors" + suffix),
              archive.matrix("mean" + suffix),
              archive.matrix("whitening" + suffix),
              archive.matrix("normals" + suffix),
              logWeight));
    }
    return MixtureEstimator.of(components, archive.text("description"));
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
