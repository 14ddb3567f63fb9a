package io.github.bayesrisk.internal.io.arrays;

import java.util.Arrays;
import java.util.Set;

/**
 * How an array's stored numbers stand for its values, where they are not the values themselves.
 *
 * @param slope what each stored number is multiplied by
 * @param intercept what is then added to it
 * @param missing the stored numbers that stand for no value, which become NaN
 */
record Packing(double slope, double intercept, Set<Double> missing) {
  static final Packing NONE = new Packing(1, 0, Set.of());

  boolean changesValues() {
    return slope != 1 || intercept != 0 || !missing.isEmpty();
  }

  void unpack(double[] stored) {
    for (double mark : missing) {
      Arrays.setAll(stored, i -> stored[i] == mark ? Double.NaN : stored[i]);
    }
    Arrays.setAll(stored, i -> slope * stored[i] + intercept);
  }
}
