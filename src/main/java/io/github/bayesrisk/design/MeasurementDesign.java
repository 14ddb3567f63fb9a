package io.github.bayesrisk.design;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.covariance.Draws;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.lowrank.Statement;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * Chooses which outputs of an operator to measure, so that the signal can be estimated best.
 *
 * <pre>{@code
 * var chosen = MeasurementDesign.of(fields, Identity.of(fields.shape()), noise).choose(20);
 * Samples estimates = BayesRisk.inverse(fields, chosen.operator(), chosen.noise()).estimate(readings);
 * }</pre>
 *
 * <p>A candidate is one output, known by its position, or a group of them, known by its label.
 * Group them before you keep, forbid or price any. Instances are immutable.
 */
public final class MeasurementDesign {
  private static final int PICTURED_SIGNALS = 32;

  private final BiFunction<Candidates, Search.Rules, Choice> chooser;
  private final Candidates candidates;
  private final int[] kept;
  private final int[] forbidden;
  private final double[] costs;

  private MeasurementDesign(
      BiFunction<Candidates, Search.Rules, Choice> chooser,
      Candidates candidates,
      int[] kept,
      int[] forbidden,
      double[] costs) {
    this.chooser = chooser;
    this.candidates = candidates;
    this.kept = kept;
    this.forbidden = forbidden;
    this.costs = costs;
    for (int group : kept) {
      if (Arrays.stream(forbidden).anyMatch(other -> other == group)) {
        throw Require.invalid("candidate %d is both kept and forbidden", candidates.label(group));
      }
    }
  }

  /**
   * For signals like the examples, under the prior that {@link BayesRisk#inverse(Samples,
   * ForwardOperator, Noise)} makes of them.
   *
   * @param examples of the signal
   * @param candidates gives everything that could be measured
   * @param noise on all its outputs
   * @return the design, with each output a candidate
   */
  public static MeasurementDesign of(Samples examples, ForwardOperator candidates, Noise noise) {
    return of(
        (all, rules) -> {
          Plan plan = Plan.from(examples, all, rules);
          return new Choice(plan, () -> plan.risksBeyond(examples));
        },
        candidates,
        noise);
  }

  /** For signals that have these moments. The estimate may have a bias, as an affine map has. */
  public static MeasurementDesign of(Moments moments, ForwardOperator candidates, Noise noise) {
    return of(
        (all, rules) -> {
          var plan = new Plan(Contents.MOMENTS.open(moments), all, rules);
          return new Choice(plan, plan::risks);
        },
        candidates,
        noise);
  }

  private static MeasurementDesign of(
      BiFunction<Candidates, Search.Rules, Choice> chooser, ForwardOperator operator, Noise noise) {
    var singles =
        new Candidates(operator, noise, Vectors.naturalOrder(operator.outputShape().size()));
    return new MeasurementDesign(chooser, singles, new int[0], new int[0], new double[0]);
  }

  /** Takes a label for each output. Outputs of one label are measured together or not at all. */
  public MeasurementDesign withGroups(int... labels) {
    int size = candidates.operator().outputShape().size();
    if (labels.length != size) {
      throw Require.invalid(
          "there are %d labels, but the operator has %d outputs", labels.length, size);
    } else if (kept.length + forbidden.length + costs.length > 0) {
      throw Require.invalid("group the candidates before you keep, forbid or price any");
    }
    return new MeasurementDesign(
        chooser,
        new Candidates(candidates.operator(), candidates.noise(), labels),
        kept,
        forbidden,
        costs);
  }

  /** Each pixel with its channels is a candidate, labelled row × width + column. */
  public MeasurementDesign byPixel() {
    int channels = candidates.operator().outputShape().channels();
    return groupedBy(output -> output / channels);
  }

  /**
   * Each column of k-space, in all coils, is a candidate. The operator is a {@link FourierSampling}
   * or {@link CoilSampling} of every frequency, and the label is the column in its mask.
   */
  public MeasurementDesign byLine() {
    OutputGrid grid = plane("lines");
    return groupedBy(output -> output / grid.each() % grid.width());
  }

  /** Each angle of a {@link Tomography} is a candidate, labelled by its position among them. */
  public MeasurementDesign byAngle() {
    OutputGrid grid = plane("angles");
    return groupedBy(output -> output / grid.each() / grid.width() % grid.height());
  }

  private OutputGrid plane(String what) {
    OutputGrid grid = OutputGrid.of(candidates.operator());
    if (grid.height() == 1) {
      throw Require.invalid(
          "the outputs of %s do not fill a grid, so they have no %s: label them with withGroups",
          candidates.operator(), what);
    }
    return grid;
  }

  private MeasurementDesign groupedBy(IntUnaryOperator label) {
    return withGroups(
        IntStream.range(0, candidates.operator().outputShape().size()).map(label).toArray());
  }

  /** These candidates are measured already. They come first in every choice, and cost nothing. */
  public MeasurementDesign keeping(int... indices) {
    return new MeasurementDesign(chooser, candidates, joined(kept, indices), forbidden, costs);
  }

  /** These candidates are never chosen. */
  public MeasurementDesign forbidding(int... indices) {
    return new MeasurementDesign(chooser, candidates, kept, joined(forbidden, indices), costs);
  }

  private int[] joined(int[] groups, int[] indices) {
    return IntStream.concat(Arrays.stream(groups), Arrays.stream(indices).map(candidates::groupOf))
        .distinct()
        .toArray();
  }

  /** A positive cost for each candidate, by rising label, for {@link #chooseWithin}. */
  public MeasurementDesign withCosts(double... newCosts) {
    if (newCosts.length != candidates.count()) {
      throw Require.invalid(
          "there are %d costs, but %d candidates", newCosts.length, candidates.count());
    }
    Arrays.stream(newCosts).forEach(cost -> Require.positive("a cost", cost));
    return new MeasurementDesign(chooser, candidates, kept, forbidden, newCosts.clone());
  }

  /** The best {@code count} candidates that it finds, with the kept ones among them. */
  public Choice choose(int count) {
    if (costs.length > 0) {
      throw Require.invalid("the candidates have costs, so give a budget to chooseWithin");
    }
    Require.within("count", count, Math.max(1, kept.length), candidates.count() - forbidden.length);
    return chooseWithin(count - kept.length);
  }

  /** The best candidates that it finds for this total cost. Unless costs are given, each is 1. */
  public Choice chooseWithin(double budget) {
    double[] prices = Vectors.of(candidates.count(), group -> costs.length > 0 ? costs[group] : 1);
    IntStream.concat(Arrays.stream(kept), Arrays.stream(forbidden))
        .forEach(group -> prices[group] = Double.POSITIVE_INFINITY);
    var rules = new Search.Rules(kept, prices, Require.nonNegative("budget", budget));
    if (rules.mostGroups() == 0) {
      throw Require.invalid("budget is %s, which buys no candidate", budget);
    }
    return guarded(() -> chooser.apply(candidates, rules));
  }

  private static <T> T guarded(Supplier<T> work) {
    return Memory.guard(
        () -> "the measurement design",
        "use fewer examples, or Moments.stationary",
        () -> Steps.asOne("the measurement design", work));
  }

  @Override
  public String toString() {
    return "measurement design among "
        + candidates.count()
        + " candidates of "
        + candidates.operator();
  }

  /** The chosen candidates. */
  public static final class Choice {
    private final Plan plan;
    private final Lazy<double[]> risks;

    private Choice(Plan plan, Supplier<double[]> risks) {
      this.plan = plan;
      this.risks = new Lazy<>(() -> guarded(risks));
    }

    /** The kept candidates, and then the others: each lowers the risk most, given those before. */
    public int[] indices() {
      return Arrays.stream(plan.groups()).map(plan.candidates()::label).toArray();
    }

    /** The positions of their values among all outputs, in the order of {@link #operator}. */
    public int[] outputs() {
      return plan.candidates().outputsOf(plan.groups());
    }

    /** Gives the chosen values of a signal, as a vector. */
    public ForwardOperator operator() {
      return plan.candidates().operatorFor(outputs());
    }

    /** The noise on those values. */
    public Noise noise() {
      return plan.noiseFor(outputs());
    }

    /**
     * The expected squared error of a signal, from the first candidate, the first two, and so on.
     * From examples it is that on new samples, which takes up to ten times as long as the choice.
     */
    public double[] risks() {
      return risks.get().clone();
    }

    /**
     * A colour image of all outputs, with the chosen ones in orange. Volumes are seen from above.
     */
    public Samples picture() {
      Statement all = plan.statement();
      DMatrixRMaj observations =
          all.drawInputsAndTargets(new Draws(Seeds.PROBES, 1, 0, PICTURED_SIGNALS)).get(0);
      return OutputGrid.of(plan.candidates().operator())
          .picture(Matrices.addToRows(observations, all.centreOf(all.input())), outputs());
    }

    @Override
    public String toString() {
      return "the candidates " + Arrays.toString(indices());
    }
  }
}
