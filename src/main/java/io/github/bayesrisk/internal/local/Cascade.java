package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.covariance.Calibration;
import io.github.bayesrisk.internal.covariance.ErrorTexture;
import io.github.bayesrisk.internal.support.Require;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that {@link Training} finds.
 *
 * @param startError the start's mean squared error on held-out values, in the maps' units
 * @param error the same after the rounds
 */
public record Cascade(
    List<Round> rounds,
    Calibration calibration,
    ErrorTexture texture,
    double startError,
    double error) {
  /** There is always a round, since the last one gives the error bars. */
  public Cascade {
    rounds = List.copyOf(rounds);
    Require.atLeast("the number of stages", rounds.size(), 1);
  }

  /** What the maps read and write. */
  public Neighbourhood neighbourhood() {
    return rounds.get(0).stage().neighbourhood();
  }

  /** How many rounds change the estimate. */
  public int stages() {
    return (int) rounds.stream().filter(round -> round.length() != 0 || round.pull() != 0).count();
  }

  /**
   * Corrects the frames, and returns their error bars or, if those are not wanted, empty arrays.
   */
  List<float[]> run(List<Frame> frames, @Nullable Consistency consistency, boolean withBars) {
    List<float[]> doubts = List.of();
    for (int i = 0; i < rounds.size(); i++) {
      Round.refresh(frames, consistency);
      boolean wanted = withBars && i == rounds.size() - 1;
      doubts =
          rounds
              .get(i)
              .advance(
                  frames, consistency, wanted ? Stage.Purpose.ERROR_BARS : Stage.Purpose.ESTIMATES);
    }
    return doubts.stream().map(calibration::bars).toList();
  }
}
