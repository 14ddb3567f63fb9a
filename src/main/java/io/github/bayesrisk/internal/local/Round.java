package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.support.Parallel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stage, and how far to follow it. Both lengths were measured on held-out frames, and both are 0
 * if the stage gained nothing there and is kept for its error bars alone.
 *
 * @param length the multiple of the stage's correction that is added to the estimate
 * @param pull the multiple of the data step from the corrected estimate that is added too
 */
public record Round(Stage stage, double length, double pull) {
  /** The two directions in which an estimate can move. The second is zero with no operator. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  record Move(Stage.Correction correction, float[] step) {
    double pull(int index) {
      return step.length == 0 ? 0 : step[index];
    }

    void apply(Frame frame, double length, double pull) {
      add(frame.estimate(), (float) length, correction.change());
      add(frame.estimate(), (float) pull, step);
    }

    private static void add(float[] sum, float weight, float[] values) {
      for (int i = 0; i < values.length; i++) {
        sum[i] += weight * values[i];
      }
    }
  }

  /** Brings the frames' evidence up to date with their estimates. */
  static void refresh(List<Frame> frames, @Nullable Consistency consistency) {
    if (consistency != null) {
      Parallel.forEach(frames.size(), i -> consistency.refresh(frames.get(i)));
    }
  }

  /** What a stage proposes for frames whose evidence is up to date. */
  static List<Move> propose(
      Stage stage, List<Frame> frames, @Nullable Consistency consistency, Stage.Purpose purpose) {
    List<Stage.Correction> corrections = stage.correct(frames, purpose);
    return Parallel.map(
        frames.size(),
        i ->
            new Move(
                corrections.get(i),
                consistency == null
                    ? new float[0]
                    : consistency.step(frames.get(i), corrections.get(i).change())));
  }

  /** Corrects frames whose evidence is up to date, and returns the doubts if they are wanted. */
  List<float[]> advance(
      List<Frame> frames, @Nullable Consistency consistency, Stage.Purpose purpose) {
    List<Move> moves = propose(stage, frames, consistency, purpose);
    Parallel.forEach(frames.size(), i -> moves.get(i).apply(frames.get(i), length, pull));
    return moves.stream().map(move -> move.correction.doubt()).toList();
  }
}
