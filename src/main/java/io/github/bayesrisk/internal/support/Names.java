package io.github.bayesrisk.internal.support;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds columns by name. */
public final class Names {
  private static final int LISTED = 20;

  private Names() {}

  /** The position of each wanted name. Letter case counts only where it tells two columns apart. */
  public static int[] find(List<String> wanted, List<String> available) {
    Require.atLeast("the number of column names", wanted.size(), 1);
    Map<String, List<Integer>> byLowerCase = new HashMap<>();
    for (int i = 0; i < available.size(); i++) {
      byLowerCase
          .computeIfAbsent(available.get(i).toLowerCase(Locale.ROOT), name -> new ArrayList<>())
          .add(i);
    }
    return wanted.stream()
        .mapToInt(
            name -> {
              List<Integer> alike =
                  byLowerCase.getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
              List<Integer> exact =
                  alike.stream().filter(i -> available.get(i).equals(name)).toList();
              List<Integer> matches = exact.isEmpty() ? alike : exact;
              if (matches.size() != 1) {
                throw Require.invalid(
                    "%s named '%s': %s",
                    matches.isEmpty() ? "no column is" : matches.size() + " columns are",
                    name,
                    available.isEmpty()
                        ? "the columns have no names"
                        : "the names are " + list(available));
              }
              return matches.get(0);
            })
        .toArray();
  }

  /** Whether both sides have names, and columns must be moved to match them. */
  public static boolean differ(List<String> names, List<String> others) {
    return !names.isEmpty() && !others.isEmpty() && !names.equals(others);
  }

  /** As {@link #find}, where a column on either side that the other lacks is refused. */
  public static int[] findAll(List<String> wanted, List<String> available) {
    find(available, wanted);
    return find(wanted, available);
  }

  /** The names for a message, cut short if there are many. */
  public static String list(List<String> names) {
    return String.join(", ", names.subList(0, Math.min(LISTED, names.size())))
        + (names.size() > LISTED ? " and " + (names.size() - LISTED) + " more" : "");
  }
}
