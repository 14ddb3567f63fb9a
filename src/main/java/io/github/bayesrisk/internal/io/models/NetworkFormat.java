package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.access.Access;
import io.github.bayesrisk.internal.heldout.Solved;
import io.github.bayesrisk.internal.network.NetworkContent;
import io.github.bayesrisk.internal.network.NetworkProblem;
import io.github.bayesrisk.neural.Architecture;
import io.github.bayesrisk.neural.TrainedNetwork;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** The arrays of a saved network. Neither reading nor writing needs PyTorch. */
public final class NetworkFormat {
  private static final String WEIGHT = "weights_";

  private static final Access<TrainedNetwork, NetworkContent> NETWORK =
      new Access<>(TrainedNetwork.class, NetworkContent.class);

  private NetworkFormat() {}

  public static ModelArchive.Builder add(ModelArchive.Builder archive, TrainedNetwork network) {
    NetworkContent parts = NETWORK.open(network);
    NetworkProblem problem = parts.problem();
    archive
        .text("description", parts.description())
        .text("trained_as", problem.kind().name())
        .text("architecture", parts.architecture())
        .text("regulariser", parts.regulariser())
        .integer("blocks", parts.blocks())
        .integer("width", parts.width())
        .integer("depth", parts.depth())
        .integer("steps", parts.steps())
        .number("validation_error", parts.validationError())
        .number("norm", problem.norm())
        .number("lambda", problem.lambda())
        .number("scale", problem.scale())
        // Listed, so that a file which has lost one is refused as it is read.
        .text("weight_names", String.join(" ", parts.weights().keySet()))
        .vector("centre", problem.centre().data);
    parts.weights().forEach((name, matrix) -> archive.matrix(WEIGHT + name, matrix));
    Estimator optimum = problem.optimum();
    if (optimum instanceof LowRankMap map) {
      MapFormat.add(archive, "", map);
    } else if (optimum != null) {
      // A posterior has the operator too.
      return PosteriorFormat.add(archive, ((Solved) optimum).heldOut());
    }
    return OperatorFormat.add(archive, problem.operator());
  }

  public static TrainedNetwork read(ModelArchive archive, @Nullable ForwardOperator given)
      throws IOException {
    Map<String, DMatrixRMaj> weights = new LinkedHashMap<>();
    for (String name : archive.text("weight_names").split(" ", -1)) {
      weights.put(name, archive.matrix(WEIGHT + name));
    }
    String architecture = archive.text("architecture");
    Estimator optimum =
        !architecture.equals(Architecture.NEUMANN_FROM_OPTIMUM.name())
            ? null
            : archive.has("encoder")
                ? MapFormat.read(archive, "")
                : PosteriorFormat.read(archive, given);
    var problem =
        new NetworkProblem(
            archive.version() == 1
                ? NetworkProblem.Kind.INVERSE_OF_VERSION_1
                : NetworkProblem.Kind.valueOf(archive.text("trained_as")),
            OperatorFormat.read(archive, given),
            archive.number("norm"),
            archive.number("lambda"),
            archive.matrix("centre"),
            archive.number("scale"),
            optimum);
    return NETWORK.wrap(
        new NetworkContent(
            architecture,
            archive.text("regulariser"),
            (int) archive.integer("blocks"),
            (int) archive.integer("width"),
            (int) archive.integer("depth"),
            problem,
            weights,
            archive.integer("steps"),
            archive.number("validation_error"),
            archive.text("description")));
  }
}
