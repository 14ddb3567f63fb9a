package io.github.bayesrisk.internal.io.tables;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.samples.Indicators;
import io.github.bayesrisk.internal.support.Require;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The columns of categories in a table that is being read, and the levels that they have shown. */
final class TableCategories {
  /** A column with more levels than this names its rows, and its indicators would fill the heap. */
  private static final int MAX_LEVELS = 1000;

  /** Fewer words than in a column of numbers, because a level may well be called "none". */
  private static final Pattern MISSING = Pattern.compile("|NA|N/A|#N/A|<NA>|NaN|nan|NULL");

  private static final Pattern INESSENTIAL = Pattern.compile("[\\s\\p{Cc}\\p{Cf}]|\\.$");

  private final List<String> names;

  /** The first way in which each level was written, by its column and its plainest form. */
  private final Map<String, String> spellings = new HashMap<>();

  private final BitSet chosen = new BitSet();

  /** For each column of categories, its levels and the code that each is held as while reading. */
  private final Map<Integer, Map<String, Integer>> codes = new HashMap<>();

  /** For columns with these names, of which those at some positions are categories. */
  TableCategories(List<String> names, int[] positions) {
    this.names = names;
    Arrays.stream(positions).forEach(chosen::set);
  }

  boolean has(int position) {
    return chosen.get(position);
  }

  /** The code of a cell's level, from 1, or NaN if it is missing. */
  double codeOf(int position, String cell) {
    if (MISSING.matcher(cell).matches()) {
      return Double.NaN;
    }
    Map<String, Integer> levels = levelsOf(position);
    Integer known = levels.get(cell);
    if (known != null) {
      return known;
    }
    // Systems differ in whether an accent is a character of its own.
    String level = Normalizer.normalize(cell, Normalizer.Form.NFC);
    requireOneSpelling(position, level);
    levels.putIfAbsent(level, levels.size() + 1);
    if (levels.size() > MAX_LEVELS) {
      throw Require.invalid(
          "column '%s' has over %d levels, too many for categories: use withRowLabels if it names"
              + " the rows, or withoutColumns",
          names.get(position), MAX_LEVELS);
    }
    return levels.getOrDefault(level, 0);
  }

  /** A slip such as "South" for "south" would silently split a level in two. */
  private void requireOneSpelling(int position, String level) {
    String plain =
        INESSENTIAL
            .matcher(Normalizer.normalize(level, Normalizer.Form.NFKC))
            .replaceAll("")
            .toLowerCase(Locale.ROOT);
    String first = spellings.computeIfAbsent(position + " " + plain, unused -> level);
    if (!first.equals(level)) {
      throw Require.invalid(
          "column '%s' is ambiguous: '%s' and '%s' may be one level or two; spell them alike, or"
              + " make them differ in more than case, spaces or a full stop",
          names.get(position), first, level);
    }
  }

  private Map<String, Integer> levelsOf(int position) {
    return codes.computeIfAbsent(position, unused -> new TreeMap<>());
  }

  /** Where each column starts once the categories are spread out, and then where the last ends. */
  int[] starts() {
    int[] starts = new int[names.size() + 1];
    for (int j = 0; j < names.size(); j++) {
      starts[j + 1] = starts[j] + (has(j) ? Math.max(1, levelsOf(j).size()) : 1);
    }
    return starts;
  }

  /**
   * The samples with an indicator for each level, in alphabetical order, in the place of its codes.
   */
  Samples spread(Samples coded) {
    if (chosen.isEmpty()) {
      return coded;
    }
    List<String> newNames = new ArrayList<>();
    List<Integer> newCodes = new ArrayList<>();
    for (int j = 0; j < names.size(); j++) {
      String name = names.get(j);
      Map<String, Integer> levels = has(j) ? levelsOf(j) : Map.of("", 0);
      if (levels.isEmpty()) {
        throw Require.invalid(
            "column '%s' has no level in any row: leave it out with withoutColumns", name);
      }
      levels.forEach(
          (level, code) -> {
            newNames.add(code == 0 ? name : Indicators.name(name, level));
            newCodes.add(code);
          });
    }
    int[] starts = starts();
    return coded
        .map(
            Shape.of(newNames.size()),
            () ->
                (index, row, result) -> {
                  for (int j = 0; j < row.length; j++) {
                    for (int k = starts[j]; k < starts[j + 1]; k++) {
                      result[k] = !has(j) ? row[j] : row[j] == newCodes.get(k) ? 1 : 0;
                    }
                  }
                })
        .withColumnNames(newNames);
  }
}
