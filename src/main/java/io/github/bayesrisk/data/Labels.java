package io.github.bayesrisk.data;

import java.util.Arrays;
import java.util.List;

/**
 * What is known of samples besides their values and their shape.
 *
 * @param columnNames one for each value of a sample, or none
 * @param white the stored number that was white in the source, such as 255 or 4,095; 0 if not known
 * @param groups one for each sample, or none
 */
record Labels(
    List<String> columnNames, Scale.Unit unit, int white, List<String> groups, RowLabels rows) {
  static Labels of(Scale.Unit unit) {
    return new Labels(List.of(), unit, 0, List.of(), RowLabels.NONE);
  }

  Labels withColumnNames(List<String> names) {
    return new Labels(names, unit, white, groups, rows);
  }

  Labels withUnit(Scale.Unit newUnit) {
    return new Labels(columnNames, newUnit, white, groups, rows);
  }

  Labels withWhite(int newWhite) {
    return new Labels(columnNames, unit, newWhite, groups, rows);
  }

  /** What still holds once the axes are rearranged. */
  Labels scaleOnly() {
    return of(unit).withWhite(white);
  }

  Labels withGroups(List<String> newGroups) {
    return new Labels(columnNames, unit, white, newGroups, rows);
  }

  Labels withRows(RowLabels newRows) {
    return new Labels(columnNames, unit, white, groups, newRows);
  }

  Labels slice(int from, int to) {
    return new Labels(
        columnNames,
        unit,
        white,
        groups.isEmpty() ? groups : groups.subList(from, to),
        rows.slice(from, to));
  }

  Labels select(int[] indices) {
    return new Labels(
        columnNames,
        unit,
        white,
        groups.isEmpty() ? groups : Arrays.stream(indices).mapToObj(groups::get).toList(),
        rows.select(indices));
  }
}
