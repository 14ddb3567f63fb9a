package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The learned matrices of a network, by name. */
final class Weights {
  /** Marks the matrices that lie between two hidden layers. */
  static final String HIDDEN = "hidden";

  private interface Source {
    Tensor get(String name, int rows, int columns, double deviation);
  }

  private final Source source;
  private final Function<String, Optional<Tensor>> known;
  private final String prefix;

  private Weights(Source source, Function<String, Optional<Tensor>> known, String prefix) {
    this.source = source;
    this.known = known;
    this.prefix = prefix;
  }

  /** The matrix of this name. Before training, its entries are normal with this deviation. */
  Tensor get(String name, int rows, int columns, double deviation) {
    return source.get(prefix + name, rows, columns, deviation);
  }

  /** One of the {@link FixedWeights}, which all blocks share, if this network has it. */
  Optional<Tensor> fixed(String name) {
    return known.apply(name);
  }

  /** Those whose names start with a prefix. */
  Weights within(String more) {
    return new Weights(source, known, prefix + more + "_");
  }

  /** Draws each matrix that {@code drawn} lacks into it, when it is first asked for. */
  static Weights drawing(Map<String, DMatrixRMaj> drawn, long seed, torch.ScalarType type) {
    return new Weights(
        (name, rows, columns, deviation) ->
            Tensors.of(
                drawn.computeIfAbsent(
                    name,
                    unused -> {
                      DMatrixRMaj matrix =
                          Seeds.WEIGHTS.gaussian(
                              rows, columns, Seeds.WEIGHTS.stream(seed, drawn.size()).nextLong());
                      CommonOps_DDRM.scale(deviation, matrix);
                      return matrix;
                    }),
                type),
        name -> Optional.ofNullable(drawn.get(name)).map(matrix -> Tensors.of(matrix, type)),
        "");
  }

  static Weights of(Map<String, Tensor> tensors) {
    return new Weights(
        (name, rows, columns, deviation) -> {
          Tensor tensor = tensors.get(name);
          if (tensor == null || tensor.size(0) != rows || tensor.size(1) != columns) {
            throw Require.invalid(
                "the network needs a %d×%d matrix '%s', but its weights have none",
                rows, columns, name);
          }
          return tensor;
        },
        name -> Optional.ofNullable(tensors.get(name)),
        "");
  }

  /** Each value converted, under its name and in its place. */
  static <A, B> Map<String, B> convert(Map<String, A> named, Function<A, B> conversion) {
    Map<String, B> converted = new LinkedHashMap<>();
    named.forEach((name, value) -> converted.put(name, conversion.apply(value)));
    return converted;
  }
}
