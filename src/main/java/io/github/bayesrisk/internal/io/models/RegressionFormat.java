package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.graph.GraphFit;
import io.github.bayesrisk.internal.access.Access;
import io.github.bayesrisk.internal.graph.FitContent;
import java.io.IOException;

/** The arrays of a saved {@link GraphFit}. */
public final class RegressionFormat {
  private static final Access<GraphFit, FitContent> FIT =
      new Access<>(GraphFit.class, FitContent.class);

  private RegressionFormat() {}

  public static ModelArchive.Builder add(ModelArchive.Builder archive, GraphFit fit) {
    return archive
        .text("description", fit.description())
        .names("input_names", fit.featureNames())
        .names("output_names", fit.targetName().stream().toList())
        .vector("coefficients", fit.coefficients())
        .number("intercept", fit.intercept())
        .integers("clusters", fit.clusterLabels())
        .number("lasso", fit.penalties().lasso())
        .number("tv", fit.penalties().tv())
        .number("smoothness", fit.penalties().smoothness())
        .number("objective", fit.convergence().objective())
        .number("gap", fit.convergence().gap())
        .integer("iterations", fit.convergence().iterations());
  }

  public static GraphFit read(ModelArchive archive) throws IOException {
    return FIT.wrap(
            new FitContent(
                archive.matrix("coefficients").data,
                archive.number("intercept"),
                archive.integers("clusters"),
                archive.number("lasso"),
                archive.number("tv"),
                archive.number("smoothness"),
                archive.number("objective"),
                archive.number("gap"),
                (int) archive.integer("iterations"),
                archive.text("description")))
        .withNames(archive.names("input_names"), archive.names("output_names"));
  }
}
