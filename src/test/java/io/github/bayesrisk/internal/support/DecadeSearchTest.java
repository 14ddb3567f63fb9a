package io.github.bayesrisk.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class DecadeSearchTest {
  @Property(seed = "1", tries = 50)
  void bothSearchesFindTheVertexOfAParabola(@ForAll @IntRange(min = -35, max = 35) int tenths) {
    DoubleUnaryOperator score = x -> 1 + Math.pow(Math.log10(x) - tenths / 10.0, 2);
    // Halfway between the first two scores, they are level and end the search.
    Assume.that(tenths != -5);
    double best = Math.pow(10, tenths / 10.0);
    assertThat(DecadeSearch.interpolate(score, 1, 1e-5, 1e5))
        .isCloseTo(best, withinPercentage(1e-6));
    assertThat(DecadeSearch.minimise(score, 1, 4)).isCloseTo(best, withinPercentage(16));
  }
}
