package io.github.bayesrisk.io;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.Posterior;
import io.github.bayesrisk.PredictionIntervals;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.graph.GraphFit;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.heldout.LeftOutExamples;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.models.LocalFormat;
import io.github.bayesrisk.internal.io.models.MapFormat;
import io.github.bayesrisk.internal.io.models.ModelArchive;
import io.github.bayesrisk.internal.io.models.MomentsFormat;
import io.github.bayesrisk.internal.io.models.NetworkFormat;
import io.github.bayesrisk.internal.io.models.PosteriorFormat;
import io.github.bayesrisk.internal.io.models.RegressionFormat;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.mixture.LocalMaps;
import io.github.bayesrisk.mixture.MixtureEstimator;
import io.github.bayesrisk.neural.TrainedNetwork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Saves models and moments as plain {@code .npz} archives, which {@code numpy.load} opens without
 * pickle. An existing file is replaced in one step. No file holds the training samples, in any
 * form.
 *
 * <p>A file that is missing, damaged, of another kind or from a newer release throws {@link
 * java.io.UncheckedIOException}.
 */
public final class ModelFiles {
  private interface Reader<T> {
    T read(ModelArchive archive, @Nullable ForwardOperator given) throws IOException;
  }

  /** One kind of file, by the name that it states and the type that it holds. */
  private record Kind<T>(
      String name,
      Class<T> type,
      BiFunction<ModelArchive.Builder, T, ModelArchive.Builder> writer,
      Reader<T> reader) {
    ModelArchive.Builder arrays(Object model) {
      return writer.apply(
          new ModelArchive.Builder(name).text("description", model.toString()), type.cast(model));
    }
  }

  private static final String START = "start";

  /** A mixture and local maps are posteriors too, so they come first. */
  private static final List<Kind<?>> KINDS =
      List.of(
          new Kind<>(
              "low_rank_map",
              LowRankMap.class,
              (archive, map) ->
                  MapFormat.add(archive.text("description", map.description()), "", map),
              (archive, given) -> MapFormat.read(archive, "")),
          new Kind<>(
              "intervals",
              PredictionIntervals.class,
              MapFormat::addIntervals,
              (archive, given) -> MapFormat.readIntervals(archive)),
          new Kind<>(
              "mixture",
              MixtureEstimator.class,
              MapFormat::addMixture,
              (archive, given) -> MapFormat.readMixture(archive)),
          new Kind<>("local_maps", LocalMaps.class, ModelFiles::addLocal, ModelFiles::readLocal),
          new Kind<>(
              "posterior",
              Posterior.class,
              (archive, posterior) -> PosteriorFormat.add(archive, ((Solved) posterior).heldOut()),
              PosteriorFormat::read),
          new Kind<>(
              "regression",
              GraphFit.class,
              RegressionFormat::add,
              (archive, given) -> RegressionFormat.read(archive)),
          new Kind<>("network", TrainedNetwork.class, NetworkFormat::add, NetworkFormat::read),
          new Kind<>(
              "moments",
              Moments.class,
              (archive, moments) ->
                  MomentsFormat.add(
                      archive, LeftOutExamples.forgotten(Contents.MOMENTS.open(moments))),
              (archive, given) -> Contents.MOMENTS.wrap(MomentsFormat.read(archive))));

  private ModelFiles() {}

  /**
   * Saves a {@link LowRankMap}, {@link PredictionIntervals}, {@link Posterior}, {@link
   * MixtureEstimator}, {@link LocalMaps}, {@link GraphFit} or {@link TrainedNetwork}. A {@code
   * CrossValidation} is saved as its map.
   *
   * @param model what was fitted or trained
   * @param path usually ends in {@code .npz}
   * @throws IllegalArgumentException for any other estimator. Solvers have nothing fitted to save
   */
  public static void write(Estimator model, Path path) {
    writeAny(model, path);
  }

  /** Saves moments, to be merged with others or used for other problems later. */
  public static void write(Moments moments, Path path) {
    writeAny(moments, path);
  }

  private static void writeAny(Object model, Path path) {
    Memory.guard(
        () -> "saving the " + model,
        "save a smaller model",
        () -> arraysOf(model).orElseThrow(() -> cannotSave(model)).write(path));
  }

  /** None if the model has nothing fitted to save. */
  private static Optional<ModelArchive.Builder> arraysOf(Object given) {
    Object model = given instanceof LowRankMap.Holder holder ? holder.map() : given;
    return KINDS.stream()
        .filter(each -> each.type().isInstance(model))
        .filter(each -> each.type() != Posterior.class || model instanceof Solved)
        .findFirst()
        .map(kind -> kind.arrays(model));
  }

  private static ModelArchive.Builder addLocal(ModelArchive.Builder archive, LocalMaps maps) {
    LocalFormat.startOf(maps)
        .flatMap(ModelFiles::arraysOf)
        .ifPresent(start -> archive.part(START, start));
    return LocalFormat.add(archive, maps);
  }

  private static LocalMaps readLocal(ModelArchive archive, @Nullable ForwardOperator given)
      throws IOException {
    Optional<ModelArchive> start = archive.part(START);
    return LocalFormat.read(
        archive, start.isEmpty() ? null : readFrom(start.get(), Estimator.class, given));
  }

  private static IllegalArgumentException cannotSave(Object model) {
    return Require.invalid(
        "the model is a %s, but only a fitted map, posterior, mixture, regression or network can be"
            + " saved",
        model.getClass().getName());
  }

  /** A saved model of any kind. */
  public static Estimator read(Path path) {
    return read(path, Estimator.class);
  }

  /**
   * What was saved, as the type expected: {@code read(path, LowRankMap.class)}, {@code
   * Posterior.class} or {@code Moments.class}. A posterior is solved again, which takes as long as
   * {@code BayesRisk.posterior()} did.
   *
   * @param path a file from {@link #write(Estimator, Path)}, of this release or an earlier one
   * @param type the class that it holds, or one above that
   * @return the model or the moments
   * @throws java.io.UncheckedIOException if the file is missing, damaged or holds another type
   */
  public static <T> T read(Path path, Class<T> type) {
    return readAny(path, type, null);
  }

  /** As {@link #read(Path, Class, ForwardOperator)}, for a network. */
  public static TrainedNetwork read(Path path, ForwardOperator operator) {
    return read(path, TrainedNetwork.class, operator);
  }

  /**
   * A saved posterior or network whose operator could not be stored: one of your own that is not
   * separable, and whose matrix has over 2²⁴ entries.
   *
   * @param operator the one that the model was made for. Any other is refused
   */
  public static <T> T read(Path path, Class<T> type, ForwardOperator operator) {
    return readAny(path, type, operator);
  }

  /**
   * Saved {@linkplain LocalMaps#refining local maps} whose start could not be stored with them, as
   * a solver, a {@code Restoration} or an estimator of your own cannot.
   *
   * @param start the one that they were fitted to, with the same settings
   */
  public static LocalMaps readRefining(Path path, Estimator start) {
    return Failures.reading(path, () -> LocalFormat.readRefining(new ModelArchive(path), start));
  }

  private static <T> T readAny(Path path, Class<T> type, @Nullable ForwardOperator operator) {
    return Failures.reading(path, () -> readFrom(new ModelArchive(path), type, operator));
  }

  private static <T> T readFrom(
      ModelArchive archive, Class<T> type, @Nullable ForwardOperator operator) throws IOException {
    String name = archive.kind();
    Kind<?> kind =
        KINDS.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new IOException(
                        "it holds a model of the kind '"
                            + name
                            + "', which this release does not know: upgrade bayesrisk"));
    if (!type.isAssignableFrom(kind.type())) {
      String actual = kind.type().getSimpleName();
      throw new IOException(
          "it holds "
              + actual
              + ", not "
              + type.getSimpleName()
              + ": use ModelFiles.read(path, "
              + actual
              + ".class)");
    }
    return type.cast(kind.reader().read(archive, operator));
  }
}
