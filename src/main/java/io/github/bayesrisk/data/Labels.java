package io.github.bayesrisk.data;

import java.util.Arrays;
import java.util.List;

/**
 * What is known of samples besides their values and their shape.
 *
 * @param columnNames one for each value of a sample, or none
 * @param groups one for each sample, or none
 */
record Labels(List<String> columnNames, Scale.Unit unit, List<String> groups) {
  static Labels of(Scale.Unit unit) {
    return new Labels(List.of(), unit, List.of());
  }

  Labels withColumnNames(List<String> names) {
    return new Labels(names, unit, groups);
  }

  Labels withUnit(Scale.Unit newUnit) {
    return new Labels(columnNames, newUnit, groups);
  }

  Labels withGroups(List<String> newGroups) {
    return new Labels(columnNames, unit, newGroups);
  }

  Labels slice(int from, int to) {
    return groups.isEmpty() ? this : withGroups(groups.subList(from, to));
  }

  Labels select(int[] indices) {
    return groups.isEmpty()
        ? this
        : withGroups(Arrays.stream(indices).mapToObj(groups::get).toList());
  }
}
