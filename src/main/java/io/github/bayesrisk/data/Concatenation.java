package io.github.bayesrisk.data;

import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Names;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.ScaleRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;

/** Joins sets of samples end to end, without a copy of those that are in memory. */
final class Concatenation {
  private Concatenation() {}

  static Samples of(List<Samples> given) {
    Require.atLeast("the number of parts", given.size(), 1);
    List<String> names =
        given.stream()
            .map(Samples::columnNames)
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElse(List.of());
    List<Samples> parts = given.stream().map(part -> inOrder(part, names)).toList();
    for (Samples part : parts) {
      parts.get(0).shape().requireFits("a later part", part.shape());
    }
    return Memory.guard(
        () -> "joining " + parts.size() + " sets of samples in memory",
        "work on each set by itself, and merge their moments",
        () -> {
          requireOneScale(parts);
          return join(parts);
        });
  }

  private static Samples inOrder(Samples part, List<String> names) {
    if (!Names.differ(names, part.columnNames())) {
      return part;
    }
    Names.findAll(names, part.columnNames());
    return SampleCopies.ofColumns(part, names);
  }

  private static void requireOneScale(List<Samples> parts) {
    List<Samples> pixels = parts.stream().filter(part -> part.unit() == Scale.Unit.PIXELS).toList();
    if (!pixels.isEmpty() && pixels.size() < parts.size()) {
      Scale scale = Scale.of(join(pixels));
      String name = "part " + parts.indexOf(pixels.get(0));
      for (int i = 0; i < parts.size(); i++) {
        if (parts.get(i).unit() != Scale.Unit.PIXELS) {
          ScaleRules.requireMatch(scale.as(name), Scale.of(parts.get(i)).as("part " + i));
        }
      }
    }
  }

  private static Samples join(List<Samples> parts) {
    List<Block> blocks = new ArrayList<>();
    Scale.Unit unit = Scale.Unit.NUMBERS;
    for (Samples part : parts) {
      blocks.addAll(part.blocks().parts());
      unit = unit.and(part.unit());
    }
    Samples head = parts.get(0);
    return new Samples(
        new Blocks(blocks),
        head.shape(),
        new Labels(
            head.columnNames(),
            unit,
            white(parts),
            groups(parts),
            RowLabels.join(
                parts.stream()
                    .filter(part -> part.count() > 0)
                    .map(part -> part.labels().rows())
                    .toList())));
  }

  /** Parts of different depths are as deep as a file must be to hold them all. */
  private static int white(List<Samples> parts) {
    IntSummaryStatistics whites =
        parts.stream().mapToInt(part -> part.labels().white()).summaryStatistics();
    return whites.getMin() == whites.getMax() || whites.getMin() == 0
        ? whites.getMin()
        : Encoding.forWhite(whites.getMax()).divisor();
  }

  private static List<String> groups(List<Samples> parts) {
    if (parts.stream().allMatch(part -> part.groups().isEmpty())) {
      return List.of();
    }
    return parts.stream()
        .map(
            part -> part.groups().isEmpty() ? Collections.nCopies(part.count(), "") : part.groups())
        .flatMap(List::stream)
        .toList();
  }
}
