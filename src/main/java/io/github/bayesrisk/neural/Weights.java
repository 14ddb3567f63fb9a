package io.github.bayesrisk.neural;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.bytedeco.pytorch.Tensor;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The learned matrices of a network, by name. */
@FunctionalInterface
interface Weights {
  /** Marks the matrices that lie between two hidden layers. */
  String HIDDEN = "hidden";

  /** The matrix of this name. Before training, its entries are normal with this spread. */
  Tensor get(String name, int rows, int columns, double spread);

  /** Those whose names start with a prefix. */
  default Weights within(String prefix) {
    return (name, rows, columns, spread) -> get(prefix + "_" + name, rows, columns, spread);
  }

  /** Draws each matrix into {@code drawn} when it is first asked for. */
  static Weights drawing(Map<String, DMatrixRMaj> drawn, long seed) {
    return (name, rows, columns, spread) ->
        Tensors.of(
            drawn.computeIfAbsent(
                name,
                unused -> {
                  Matrices.requireRoom(rows, columns);
                  DMatrixRMaj matrix =
                      Seeds.WEIGHTS.gaussian(
                          rows, columns, Seeds.WEIGHTS.stream(seed, drawn.size()).nextLong());
                  CommonOps_DDRM.scale(spread, matrix);
                  return matrix;
                }));
  }

  static Weights of(Map<String, Tensor> tensors) {
    return (name, rows, columns, spread) -> {
      Tensor tensor = tensors.get(name);
      if (tensor == null || tensor.size(0) != rows || tensor.size(1) != columns) {
        throw Require.invalid(
            "the network needs a %d×%d matrix '%s', but its weights have none",
            rows, columns, name);
      }
      return tensor;
    };
  }

  /** Each value converted, under its name and in its place. */
  static <A, B> Map<String, B> convert(Map<String, A> named, Function<A, B> conversion) {
    Map<String, B> converted = new LinkedHashMap<>();
    named.forEach((name, value) -> converted.put(name, conversion.apply(value)));
    return converted;
  }
}
