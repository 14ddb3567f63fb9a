package io.github.bayesrisk.eval;

import io.github.bayesrisk.internal.support.Require;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Named methods, in the order in which tables show them. */
final class Methods {
  private Methods() {}

  /** A linked or sorted map keeps its order. Any other has none, so it goes by name. */
  static <T> Map<String, T> ordered(Map<String, ? extends T> methods) {
    Require.atLeast("the number of methods", methods.size(), 1);
    return new LinkedHashMap<>(
        methods instanceof LinkedHashMap || methods instanceof SortedMap
            ? methods
            : new TreeMap<>(methods));
  }

  static <T> T get(Map<String, T> methods, String method) {
    T value = methods.get(method);
    if (value == null) {
      throw Require.invalid("method is '%s', but must be one of %s", method, methods.keySet());
    }
    return value;
  }
}
