package io.github.bayesrisk.internal.network;

import java.util.Map;
import org.ejml.data.DMatrixRMaj;

/**
 * The content of the public {@code TrainedNetwork}. It begins with the parts of its {@code
 * NetworkLayout}, with the enums by name.
 *
 * @param weights never changed
 */
public record NetworkContent(
    String architecture,
    String regulariser,
    int blocks,
    int width,
    int depth,
    NetworkProblem problem,
    Map<String, DMatrixRMaj> weights,
    long steps,
    double validationError,
    String description) {
  /** The same weights for another problem. */
  public NetworkContent withProblem(NetworkProblem other, String newDescription) {
    return new NetworkContent(
        architecture,
        regulariser,
        blocks,
        width,
        depth,
        other,
        weights,
        steps,
        validationError,
        newDescription);
  }
}
