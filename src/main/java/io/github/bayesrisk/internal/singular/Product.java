package io.github.bayesrisk.internal.singular;

import java.util.List;

/** A linear map, applied to several vectors at once. */
@FunctionalInterface
public interface Product {
  /** Writes the image of each input to the output in the same place. */
  void write(List<double[]> inputs, List<double[]> outputs);
}
