package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class GroupsTest {
  private static Samples scalars(double... values) {
    return Samples.of(new double[][] {values}).transposed();
  }

  @Test
  void groupsStayWithTheirSamples() {
    Samples samples = scalars(1, 2, 3).withGroups(List.of("a", "b", "c"));
    assertThat(samples.slice(1, 3).select(1, 1, 0).groups()).containsExactly("c", "c", "b");
    assertThat(samples.scaled(2).beside(samples).load().groups()).containsExactly("a", "b", "c");
    assertThat(Samples.concat(List.of(scalars(9), samples)).groups())
        .containsExactly("", "a", "b", "c");
    samples
        .beside(samples)
        .forEachBatch(
            1,
            (first, batch) ->
                assertThat(batch.groups()).containsExactly(samples.groups().get(first)));
    assertThatThrownBy(() -> samples.withGroups(1, 2)).hasMessageContaining("3 samples");
  }

  @Test
  void copiesAndGroupsJoinThroughEachOther() {
    Samples samples = scalars(5, 0.0, 7, -0.0, 8, 5, 9);
    assertThat(Folds.groupsOf(samples)).containsExactly(0, 1, 2, 1, 3, 0, 4);
    assertThat(Folds.groupsOf(samples.withGroups(List.of("", "", "a", "", "", "a", ""))))
        .containsExactly(0, 1, 0, 1, 2, 0, 3);
  }

  @Test
  void signsAndOrderTellSamplesApart() {
    Samples samples = Samples.of(new double[][] {{1, 2}, {2, 1}, {-1, -2}, {-1, 2}, {1, -2}});
    assertThat(Folds.groupsOf(samples)).containsExactly(0, 1, 2, 3, 4);
  }

  @Property(tries = 20, seed = "1")
  void noGroupLiesOnBothSides(@ForAll long seed) {
    var random = new Random(seed);
    int[] patients = random.ints(60, 0, 40).toArray();
    Samples samples = scalars(random.doubles(60).toArray()).withGroups(patients);
    for (Folds folds : List.of(Folds.random(4, seed), Folds.timeOrdered(2))) {
      for (Folds.Fold fold : folds.split(samples)) {
        assertThat(samples.select(fold.train()).groups())
            .doesNotContainAnyElementsOf(samples.select(fold.test()).groups());
      }
    }
    assertThat(
            Folds.random(4, seed).split(samples).stream()
                .flatMapToInt(fold -> Arrays.stream(fold.test())))
        .hasSize(60)
        .doesNotHaveDuplicates();
  }

  @Test
  void tooFewGroupsAreRefused() {
    assertThatThrownBy(() -> Folds.random(3, 1).split(scalars(1, 2, 1, 2)))
        .hasMessageContaining("distinct samples or groups is 2");
  }
}
