package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines up the rows of two tables by their labels. */
final class Pairing {
  private Pairing() {}

  static Samples withoutRows(Samples samples, int[] indices) {
    RowLabels own = samples.labels().rows();
    Samples labelled =
        own.values().isEmpty()
            ? samples.withRowLabels(
                "row",
                IntStream.rangeClosed(1, samples.count()).mapToObj(Integer::toString).toList())
            : samples;
    Set<String> dropped = new HashSet<>(own.dropped());
    dropped.addAll(labelled.select(indices).rowLabels());
    Set<Integer> left = Arrays.stream(indices).boxed().collect(Collectors.toSet());
    Samples kept =
        labelled.select(
            IntStream.range(0, samples.count()).filter(i -> !left.contains(i)).toArray());
    return kept.with(
        kept.labels()
            .withRows(
                new RowLabels(labelled.rowLabelName(), kept.rowLabels(), Set.copyOf(dropped))));
  }

  static Samples.Pairs whereBothHaveRows(Samples inputs, Samples targets) {
    if (inputs.rowLabelName().isEmpty() || targets.rowLabelName().isEmpty()) {
      throw Require.invalid(
          "rows can be joined only by named labels: read both tables with"
              + " TableFormat.auto().withRowLabels(column)");
    }
    return of(sharing(inputs, targets), sharing(targets, inputs));
  }

  private static Samples sharing(Samples samples, Samples other) {
    Set<String> own = new HashSet<>(samples.rowLabels());
    own.removeAll(new HashSet<>(other.rowLabels()));
    return without(samples, own);
  }

  static Samples.Pairs of(Samples inputs, Samples targets) {
    RowLabels first = inputs.labels().rows();
    RowLabels second = targets.labels().rows();
    if (first.values().isEmpty() || second.values().isEmpty()) {
      if (inputs.count() != targets.count()
          && !(first.dropped().isEmpty() && second.dropped().isEmpty())) {
        throw Require.invalid(
            "rows were dropped from one table, but the other has no row labels to find them by:"
                + " read both with the same TableFormat");
      }
      return new Samples.Pairs(inputs, targets);
    }
    Set<String> dropped = new HashSet<>(first.dropped());
    dropped.addAll(second.dropped());
    Samples own = first.values().equals(second.values()) ? inputs : without(inputs, dropped);
    Samples other = first.values().equals(second.values()) ? targets : without(targets, dropped);
    if (own.rowLabels().equals(other.rowLabels())) {
      return new Samples.Pairs(own, other);
    } else if (first.name().isEmpty() || second.name().isEmpty()) {
      // An index may have been renumbered in one file, so neither it nor the order can be trusted.
      throw Require.invalid(
          "the two tables have different row labels, so it is ambiguous which rows belong together:"
              + " to pair them by label, give both a name with withRowLabels(\"id\","
              + " samples.rowLabels()); to pair them in order, use withRowLabels(\"\", List.of())"
              + " on one");
    }
    positions(other.rowLabels(), own.rowLabels());
    return new Samples.Pairs(own, other.select(positions(own.rowLabels(), other.rowLabels())));
  }

  private static Samples without(Samples samples, Set<String> dropped) {
    List<String> labels = samples.rowLabels();
    int[] kept =
        IntStream.range(0, labels.size()).filter(i -> !dropped.contains(labels.get(i))).toArray();
    return kept.length == labels.size() ? samples : samples.select(kept);
  }

  private static int[] positions(List<String> wanted, List<String> available) {
    Map<String, Integer> byLabel = new HashMap<>();
    for (String label : available) {
      if (byLabel.put(label, byLabel.size()) != null) {
        throw Require.invalid(
            "the row label '%s' repeats, and the two tables are not in one order: sort them alike,"
                + " or use labels that are unique",
            label);
      }
    }
    return wanted.stream()
        .mapToInt(
            label ->
                Optional.ofNullable(byLabel.get(label))
                    .orElseThrow(
                        () ->
                            Require.invalid(
                                "the row '%s' is in only one of the two tables:"
                                    + " inputs.joinedWith(targets) keeps the rows that both have;"
                                    + " or if you split or shuffled them, line them up with"
                                    + " pairedWith before that",
                                label)))
        .toArray();
  }
}
