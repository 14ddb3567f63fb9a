package io.github.bayesrisk.design;

import io.github.bayesrisk.internal.support.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Chooses groups within a budget: greedily, and then by exchanges. */
final class Search {
  /**
   * What the user allows.
   *
   * @param kept the groups that are measured anyway, at no cost
   * @param costs of each group. A forbidden one's is infinite
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Rules(int[] kept, double[] costs, double budget) {
    /** The most groups that a design can have. */
    int mostGroups() {
      double left = budget * (1 + SLACK);
      int count = kept.length;
      for (double cost : Arrays.stream(costs).sorted().toArray()) {
        left -= cost;
        count += left >= 0 ? 1 : 0;
      }
      return Math.min(count, costs.length);
    }
  }

  /** Sums of costs, and gains, that differ by less than this share are taken to be equal. */
  private static final double SLACK = 1e-9;

  /** Exchanges stop at the end of a pass after this much work, about a third of a second. */
  private static final long MOST_WORK = 300_000_000;

  /** Among more candidates than this, neighbours are alike and long searches gain little. */
  private static final int FEW_CANDIDATES = 1024;

  private static final int MOST_RESTARTS = 200;
  private static final int DROPPED_AT_RESTART = 3;

  private final Gains gains;
  private final Rules rules;
  private final List<Integer> chosen = new ArrayList<>();
  private final BitSet taken = new BitSet();

  private Search(Gains gains, Rules rules) {
    this.gains = gains;
    this.rules = rules;
    for (int group : rules.kept()) {
      gains.measure(group);
      taken.set(group);
    }
  }

  /** The kept groups, and then the chosen ones by falling worth. */
  static int[] run(Gains gains, Rules rules) {
    var search = new Search(gains, rules);
    search.fill(group -> true);
    if (gains instanceof ExactGains exact && exact.isQuick() && !search.chosen.isEmpty()) {
      search.improve(exact);
    }
    return IntStream.concat(Arrays.stream(rules.kept()), search.chosen.stream().mapToInt(g -> g))
        .toArray();
  }

  private void fill(IntPredicate allowed) {
    for (int next = best(allowed, true); next >= 0; next = best(allowed, true)) {
      take(next);
    }
  }

  /** The affordable group of the highest gain, or gain for its cost; or −1. */
  private int best(IntPredicate allowed, boolean perCost) {
    double[] costs = rules.costs();
    double left = rules.budget() * (1 + SLACK) - chosen.stream().mapToDouble(g -> costs[g]).sum();
    int best = -1;
    double highest = 0;
    for (int group = 0; group < costs.length; group++) {
      if (costs[group] <= left && !taken.get(group) && allowed.test(group)) {
        double worth = perCost ? gains.of(group) / costs[group] : gains.of(group);
        if (best < 0 || worth > highest) {
          best = group;
          highest = worth;
        }
      }
    }
    return best;
  }

  private void take(int group) {
    gains.measure(group);
    chosen.add(group);
    taken.set(group);
  }

  private void drop(ExactGains exact, Integer group) {
    exact.giveUp(group);
    chosen.remove(group);
    taken.clear(group);
  }

  /** Exchanges until none helps, and starts again from the best design with a few replaced. */
  private void improve(ExactGains exact) {
    long limit =
        exact.work() + MOST_WORK * FEW_CANDIDATES / Math.max(FEW_CANDIDATES, rules.costs().length);
    SplittableRandom random = Seeds.PROBES.stream(1, 0);
    List<Integer> best = List.copyOf(chosen);
    double most = exact.explained();
    for (int restart = 0; restart < MOST_RESTARTS && exact.work() < limit; restart++) {
      var dropped = new BitSet();
      while (restart > 0 && !chosen.isEmpty() && dropped.cardinality() < DROPPED_AT_RESTART) {
        int group = chosen.get(random.nextInt(chosen.size()));
        dropped.set(group);
        drop(exact, group);
      }
      int newcomer = random.nextInt(rules.costs().length);
      fill(group -> group == newcomer);
      fill(group -> !dropped.get(group));
      fill(group -> true);
      boolean improving = true;
      while (improving) {
        improving = exchange(exact) && exact.work() < limit;
      }
      if (exact.explained() > most * (1 + SLACK)) {
        best = List.copyOf(chosen);
        most = exact.explained();
      } else {
        moveTo(exact, best, best);
      }
    }
    moveTo(exact, best, List.of());
  }

  /** Keeps only some of the chosen groups, and adds the rest of a design by falling worth. */
  private void moveTo(ExactGains exact, List<Integer> design, List<Integer> staying) {
    List.copyOf(chosen).stream()
        .filter(group -> !staying.contains(group))
        .forEach(group -> drop(exact, group));
    var wanted = new BitSet();
    design.forEach(wanted::set);
    fill(wanted::get);
  }

  /** Offers each chosen group's place to the best other. Returns whether any was taken. */
  private boolean exchange(ExactGains exact) {
    boolean changed = false;
    for (int group : List.copyOf(chosen)) {
      drop(exact, group);
      int rival = best(other -> true, false);
      boolean better = rival >= 0 && gains.of(rival) > gains.of(group) + SLACK * exact.explained();
      take(better && rival != group ? rival : group);
      changed |= better && rival != group;
    }
    fill(group -> true);
    return changed;
  }
}
