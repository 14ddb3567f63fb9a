package io.github.bayesrisk.data;

import java.util.Arrays;
import java.util.List;

/**
 * What is known of samples besides their values and their shape.
 *
 * @param columnNames one for each value of a sample, or none
 * @param groups one for each sample, or none
 */
record Labels(List<String> columnNames, Scale.Unit unit, List<String> groups, RowLabels rows) {
  static Labels of(Scale.Unit unit) {
    return new Labels(List.of(), unit, List.of(), RowLabels.NONE);
  }

  Labels withColumnNames(List<String> names) {
    return new Labels(names, unit, groups, rows);
  }

  Labels withUnit(Scale.Unit newUnit) {
    return new Labels(columnNames, newUnit, groups, rows);
  }

  Labels withGroups(List<String> newGroups) {
    return new Labels(columnNames, unit, newGroups, rows);
  }

  Labels withRows(RowLabels newRows) {
    return new Labels(columnNames, unit, groups, newRows);
  }

  Labels slice(int from, int to) {
    return new Labels(
        columnNames,
        unit,
        groups.isEmpty() ? groups : groups.subList(from, to),
        rows.slice(from, to));
  }

  Labels select(int[] indices) {
    return new Labels(
        columnNames,
        unit,
        groups.isEmpty() ? groups : Arrays.stream(indices).mapToObj(groups::get).toList(),
        rows.select(indices));
  }
}
