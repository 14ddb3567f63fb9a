package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.Calibration;
import io.github.bayesrisk.internal.covariance.ErrorTexture;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.local.ClassMaps.Prior;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * Fits one stage after another, for as long as they gain on frames that were held out.
 *
 * <p>A held-out frame takes no part in any stage of its trial. Swapping the two sides between
 * stages would be cheaper, but then each side's errors mirror the other's, and no later stage seems
 * to gain. Many examples can spare some, and have one trial, which is the result. Few have several
 * trials, and are then fitted all together with what those chose.
 */
final class Training {
  static final int MOST_STAGES = 8;

  /**
   * A stage must take this share off the held-out error: 0.02 dB. The first needs a fifth of it.
   */
  private static final double LEAST_GAIN = 0.005;

  /** From this many groups on, one in {@link #SPARED} is held out for good. */
  private static final int MANY_GROUPS = 64;

  /** They must have this many values too, or those held out say too little of the errors. */
  private static final int MANY_VALUES = 1 << 18;

  /** Below and above these values, {@link ClassMaps#asymmetry} leaves no doubt. */
  private static final double SYMMETRIC = 1.003;

  private static final double ASYMMETRIC = 1.05;

  /** A symmetry that is in doubt must win clearly, since new samples may break it further. */
  private static final double HANDICAP = 1.02;

  private static final int SPARED = 8;
  private static final int FOLDS = 4;

  /** Each trial has its own copy of the estimates, so above this many values there is only one. */
  private static final int MOST_VALUES_IN_TRIALS = 1 << 22;

  /** The patches that the result is fitted to. Each of several trials reads a quarter as many. */
  private static final double PATCHES = 1e6;

  private static final int MOST_CLASSES = 320;
  private static final int PIXELS_PER_WEIGHT = 30;

  /** The numbers in the moments of all classes: 64 MB. */
  private static final int MOST_MOMENTS = 1 << 23;

  /** The held-out values that error bars are calibrated on, and that give their texture. */
  private static final int CALIBRATION_VALUES = 1 << 18;

  private static final int TEXTURE_VALUES = 1 << 20;

  private final List<Frame> frames;
  private final Tiling tiling;
  private final @Nullable Consistency consistency;
  private final int classes;

  /** How many mirrored and transposed forms of each patch the maps learn from. */
  private int forms = 1;

  /** For frames of one size, which it changes. */
  Training(List<Frame> frames, Neighbourhood neighbourhood, @Nullable Consistency consistency) {
    this.frames = frames;
    this.consistency = consistency;
    tiling = new Tiling(frames.get(0).grid(), neighbourhood);
    double pixels = (double) frames.size() * frames.get(0).grid().size();
    double supported = pixels / PIXELS_PER_WEIGHT / neighbourhood.features();
    double affordable =
        2.0 * MOST_MOMENTS / Math.pow(neighbourhood.features() + neighbourhood.outputs(), 2);
    classes = (int) Math.max(1, Math.min(Math.min(MOST_CLASSES, affordable), 4 + supported));
  }

  /** One sequence of stages, with the frames that it is fitted to and those that judge it. */
  private final class Trial {
    final List<Frame> fitted;
    final List<Frame> heldOut;
    final double patches;
    final List<Round> rounds = new ArrayList<>();

    Trial(IntPredicate holdsOut, boolean copies, double patches) {
      this.patches = patches;
      fitted = select(holdsOut.negate(), copies);
      heldOut = select(holdsOut, copies);
    }

    private List<Frame> select(IntPredicate test, boolean copies) {
      return IntStream.range(0, frames.size())
          .filter(test)
          .mapToObj(i -> copies ? frames.get(i).copy() : frames.get(i))
          .toList();
    }

    /** The moments of the next stage. The fitted frames go through the last one only now. */
    ClassMaps nextMaps() {
      if (!rounds.isEmpty()) {
        rounds.get(rounds.size() - 1).advance(fitted, consistency, Stage.Purpose.TRAINING);
        Round.refresh(fitted, consistency);
      }
      Classes learned = ClassLearning.learn(tiling, fitted, classes, rounds.size());
      return new ClassMaps(tiling, learned, fitted, patches, forms);
    }

    Proposal propose() {
      if (!rounds.isEmpty()) {
        Round.refresh(heldOut, consistency);
      }
      ClassMaps maps = nextMaps();
      Prior prior = maps.choose(heldOut, PATCHES / SPARED);
      Stage stage = maps.stage(prior);
      return new Proposal(
          prior, stage, Round.propose(stage, heldOut, consistency, Stage.Purpose.ERROR_BARS));
    }
  }

  private record Proposal(Prior prior, Stage stage, List<Round.Move> moves) {}

  /**
   * Fits the stages.
   *
   * @param groups of the frames, numbered from 0 without gaps. There are at least two
   * @param shape that of the frames
   */
  Cascade fit(int[] groups, Shape shape, Steps steps) {
    Round.refresh(frames, consistency);
    int distinct = Arrays.stream(groups).max().orElseThrow() + 1;
    long values = (long) frames.size() * shape.size();
    boolean many = distinct >= MANY_GROUPS && values >= MANY_VALUES;
    int folds = many ? SPARED : Math.min(FOLDS, distinct);
    boolean several = !many && values <= MOST_VALUES_IN_TRIALS;
    int[] place = Seeds.FOLDS.permutation(distinct, 0);
    List<Trial> trials =
        IntStream.range(0, several ? folds : 1)
            .mapToObj(
                fold ->
                    new Trial(
                        i -> place[groups[i]] % folds == fold,
                        !many,
                        several ? PATCHES / FOLDS : PATCHES))
            .toList();
    List<Frame> heldOut = trials.stream().flatMap(trial -> trial.heldOut.stream()).toList();
    double startError = meanSquaredError(heldOut);
    List<Prior> priors = new ArrayList<>();
    List<Round.Move> last = extend(trials, heldOut, priors, steps);
    List<Round> rounds = many ? trials.get(0).rounds : refit(trials.get(0).rounds, priors);
    Calibration calibration = calibrate(heldOut, last);
    return new Cascade(
        rounds,
        calibration,
        texture(heldOut, last, calibration, shape),
        startError,
        meanSquaredError(heldOut));
  }

  /**
   * The first stage, which also settles the {@link #forms}. Few examples gain much from more forms,
   * but a shaken blur has no mirror image, and a scanner's noise runs along its lines. Where a
   * single class leaves that in doubt, whole stages compete.
   */
  private List<Proposal> proposeFirst(List<Trial> trials, List<Frame> heldOut) {
    Neighbourhood neighbourhood = tiling.neighbourhood;
    int mirrors = 1 << neighbourhood.factors().axes();
    List<Proposal> best = List.of();
    int bestForms = 1;
    double least = Double.POSITIVE_INFINITY;
    for (int tried : IntStream.of(neighbourhood.symmetries(), mirrors, 1).distinct().toArray()) {
      double asymmetry =
          trials.stream()
              .mapToDouble(
                  trial ->
                      tried == 1
                          ? 1
                          : ClassMaps.asymmetry(tiling, trial.fitted, trial.heldOut, tried))
              .average()
              .orElseThrow();
      if (asymmetry < ASYMMETRIC) {
        forms = tried;
        List<Proposal> proposals = propose(trials);
        double left =
            (1 - Verdict.of(heldOut, movesOf(proposals), 0).gain()) * (tried == 1 ? 1 : HANDICAP);
        if (left < least) {
          best = proposals;
          bestForms = tried;
          least = left;
        }
      }
      if (asymmetry < SYMMETRIC) {
        break;
      }
    }
    forms = bestForms;
    return best;
  }

  private static List<Proposal> propose(List<Trial> trials) {
    return trials.stream().map(Trial::propose).toList();
  }

  private static List<Round.Move> movesOf(List<Proposal> proposals) {
    return proposals.stream().flatMap(each -> each.moves.stream()).toList();
  }

  /** Adds stages to all trials in step, notes their priors, and returns the last one's moves. */
  private List<Round.Move> extend(
      List<Trial> trials, List<Frame> heldOut, List<Prior> priors, Steps steps) {
    List<Round.Move> last = List.of();
    for (int stage = 0; stage < MOST_STAGES; stage++) {
      List<Proposal> proposals = stage == 0 ? proposeFirst(trials, heldOut) : propose(trials);
      List<Round.Move> moves = movesOf(proposals);
      Verdict verdict = Verdict.of(heldOut, moves, stage == 0 ? LEAST_GAIN / 5 : LEAST_GAIN);
      if (stage > 0 && verdict.gain() == 0) {
        break;
      }
      for (int i = 0; i < trials.size(); i++) {
        trials
            .get(i)
            .rounds
            .add(new Round(proposals.get(i).stage, verdict.length(), verdict.pull()));
      }
      Parallel.forEach(
          moves.size(), i -> moves.get(i).apply(heldOut.get(i), verdict.length(), verdict.pull()));
      priors.add(Prior.typical(proposals.stream().map(Proposal::prior).toList()));
      last = moves;
      steps.advance(1);
      // A stage gains about a sixth of what the one before did, so the next may not be worth
      // trying.
      if (verdict.gain() < 5 * LEAST_GAIN) {
        break;
      }
    }
    return last;
  }

  private List<Round> refit(List<Round> tried, List<Prior> priors) {
    var whole = new Trial(i -> false, false, PATCHES);
    for (int i = 0; i < tried.size(); i++) {
      Stage stage = whole.nextMaps().stage(priors.get(i));
      whole.rounds.add(new Round(stage, tried.get(i).length(), tried.get(i).pull()));
    }
    return whole.rounds;
  }

  private static double meanSquaredError(List<Frame> some) {
    return some.stream().mapToDouble(Frame::squaredError).sum()
        / some.size()
        / some.get(0).truth().length;
  }

  private static Calibration calibrate(List<Frame> heldOut, List<Round.Move> moves) {
    int size = heldOut.get(0).truth().length;
    int[] places =
        Seeds.VALIDATION.stream(0, 0).ints(CALIBRATION_VALUES, 0, heldOut.size() * size).toArray();
    return Calibration.of(
        Vectors.of(
            places.length, i -> moves.get(places[i] / size).correction().doubt()[places[i] % size]),
        Vectors.of(places.length, i -> heldOut.get(places[i] / size).error(places[i] % size)));
  }

  private static ErrorTexture texture(
      List<Frame> heldOut, List<Round.Move> moves, Calibration calibration, Shape shape) {
    int size = shape.size();
    int[] used =
        Examples.evenlySpaced(
            heldOut.size(), Math.min(heldOut.size(), Parallel.parts(TEXTURE_VALUES, size)));
    var divided = new DMatrixRMaj(used.length, size);
    Parallel.forEach(
        used.length,
        row -> {
          Frame frame = heldOut.get(used[row]);
          float[] bars = calibration.bars(moves.get(used[row]).correction().doubt());
          for (int i = 0; i < size; i++) {
            divided.data[row * size + i] = bars[i] > 0 ? frame.error(i) / bars[i] : 0;
          }
        });
    return ErrorTexture.of(divided, shape);
  }
}
