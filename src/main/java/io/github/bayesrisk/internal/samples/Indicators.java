package io.github.bayesrisk.internal.samples;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The columns of 0 and 1 that stand for a column of categories. Their names, such as {@code
 * site=north}, are all that a model keeps of the levels.
 */
public final class Indicators {
  private Indicators() {}

  /** The name of the column that is 1 where a category has this level. */
  public static String name(String category, String level) {
    return category + "=" + level;
  }

  /** The start that a name shares with the other levels of its category, or nothing. */
  private static String prefixOf(String name) {
    return name.substring(0, name.indexOf('=') + 1).toLowerCase(Locale.ROOT);
  }

  /**
   * The samples with a column of zeros for each wanted level that none of them has.
   *
   * @throws IllegalArgumentException if a sample has a level that is not among the wanted ones
   */
  public static Samples completed(Samples samples, List<String> wanted) {
    Map<String, List<String>> own = byCategory(samples.columnNames());
    List<String> names = new ArrayList<>(samples.columnNames());
    byCategory(wanted)
        .forEach(
            (prefix, levels) -> {
              List<String> present = own.getOrDefault(prefix, List.of());
              if (!present.isEmpty()
                  && !present.equals(levels)
                  && haveOneLevelEach(samples.columns(present.toArray(String[]::new)))) {
                without(present, levels).forEach(level -> requireUnused(samples, level, levels));
                names.addAll(without(levels, present));
              }
            });
    return names.size() == samples.columnNames().size()
        ? samples
        : samples
            .map(
                Shape.of(names.size()),
                () ->
                    (index, row, result) -> {
                      System.arraycopy(row, 0, result, 0, row.length);
                      Arrays.fill(result, row.length, result.length, 0);
                    })
            .withColumnNames(names);
  }

  private static Map<String, List<String>> byCategory(List<String> names) {
    return names.stream()
        .filter(name -> name.indexOf('=') > 0)
        .collect(Collectors.groupingBy(Indicators::prefixOf));
  }

  /** The names whose level is not among the others. Only a category's letter case is free. */
  private static List<String> without(List<String> names, List<String> others) {
    Set<String> levels = others.stream().map(Indicators::levelOf).collect(Collectors.toSet());
    return names.stream().filter(name -> !levels.contains(levelOf(name))).toList();
  }

  private static String levelOf(String name) {
    return name.substring(name.indexOf('=') + 1);
  }

  /** Measurements may have such names too, as in {@code t=10}, and are not zero where absent. */
  private static boolean haveOneLevelEach(Samples indicators) {
    Samples held = indicators.load();
    // Sums alone would also pass shares of a whole, such as the fractions of a mixture.
    return IntStream.range(0, held.count())
        .mapToObj(held::get)
        .allMatch(
            row ->
                Arrays.stream(row).filter(value -> value != 0).count() == 1
                    && Arrays.stream(row).sum() == 1);
  }

  private static void requireUnused(Samples samples, String level, List<String> known) {
    if (Arrays.stream(samples.columns(level).column(0)).anyMatch(value -> value != 0)) {
      throw Require.invalid(
          "the samples have the level '%s', but only %s are known: leave out those rows, or fit"
              + " again with them",
          level, Names.list(known));
    }
  }
}
