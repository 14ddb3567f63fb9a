package io.github.bayesrisk.data;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What each sample is called, such as the cells of a table's id column.
 *
 * @param name that of the column, which is empty for the index that pandas and R write
 * @param values one for each sample, or none
 * @param dropped the labels of samples that were left out, and whose partners must be too
 */
record RowLabels(String name, List<String> values, Set<String> dropped) {
  static final RowLabels NONE = new RowLabels("", List.of(), Set.of());

  /** The labels of all parts, if every part has them. */
  static RowLabels join(List<RowLabels> parts) {
    return parts.isEmpty() || parts.stream().anyMatch(part -> part.values.isEmpty())
        ? NONE
        : new RowLabels(
            parts.get(0).name,
            parts.stream().flatMap(part -> part.values.stream()).toList(),
            parts.stream()
                .flatMap(part -> part.dropped.stream())
                .collect(Collectors.toUnmodifiableSet()));
  }

  RowLabels slice(int from, int to) {
    return values.isEmpty() ? this : new RowLabels(name, values.subList(from, to), dropped);
  }

  RowLabels select(int[] indices) {
    return values.isEmpty()
        ? this
        : new RowLabels(name, Arrays.stream(indices).mapToObj(values::get).toList(), dropped);
  }
}
