package io.github.bayesrisk.baseline;

import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Progress;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.linalg.Dense;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Locale;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Trains a linear encoder and decoder by gradient descent, to recover x from y = F·x + ε.
 *
 * <p>Every step draws a batch and fresh noise, so training aims at the very risk that {@code
 * BayesRisk.inverse} minimises in closed form. The optimiser is Adam, with a learning rate that
 * falls to zero along a cosine. Time is O(steps·batch·rank·(inputs + targets)).
 */
public final class LearnedEncoderDecoder {
  private static final int DEFAULT_STEPS = 1200;
  private static final int DEFAULT_BATCH = 32;
  private static final double DEFAULT_RATE = 0.3;

  private final ForwardOperator operator;
  private final Noise noise;
  private final int steps;
  private final int batchSize;
  private final double learningRate;
  private final Progress progress;

  private LearnedEncoderDecoder(
      ForwardOperator operator,
      Noise noise,
      int steps,
      int batchSize,
      double learningRate,
      Progress progress) {
    this.operator = operator;
    this.noise = noise;
    this.steps = Require.atLeast("steps", steps, 1);
    this.batchSize = Require.atLeast("the batch size", batchSize, 1);
    this.learningRate = Require.positive("the learning rate", learningRate);
    this.progress = progress;
  }

  /**
   * Training for this problem, in 1,200 steps of 32 samples, from a learning rate of 0.3/√inputs.
   */
  public static LearnedEncoderDecoder of(ForwardOperator operator, Noise noise) {
    return new LearnedEncoderDecoder(
        operator,
        noise,
        DEFAULT_STEPS,
        DEFAULT_BATCH,
        DEFAULT_RATE / Math.sqrt(operator.outputShape().size()),
        Progress.none());
  }

  /** The same training with this many steps. */
  public LearnedEncoderDecoder withSteps(int newSteps) {
    return new LearnedEncoderDecoder(operator, noise, newSteps, batchSize, learningRate, progress);
  }

  /** The same training with this many samples in each step. */
  public LearnedEncoderDecoder withBatchSize(int newBatchSize) {
    return new LearnedEncoderDecoder(operator, noise, steps, newBatchSize, learningRate, progress);
  }

  /** The same training from this learning rate. */
  public LearnedEncoderDecoder withLearningRate(double newLearningRate) {
    return new LearnedEncoderDecoder(operator, noise, steps, batchSize, newLearningRate, progress);
  }

  /** The same training, reporting the steps done. */
  public LearnedEncoderDecoder withProgress(Progress newProgress) {
    return new LearnedEncoderDecoder(operator, noise, steps, batchSize, learningRate, newProgress);
  }

  /**
   * The map of this rank that training reaches from clean examples of x, which must fit in memory.
   */
  public LowRankMap train(Samples signals, int rank, long seed) {
    operator.inputShape().requireFits("the signals", signals);
    Require.atLeast("the number of samples", signals.count(), 1);
    int inputs = operator.outputShape().size();
    int targets = signals.shape().size();
    if (rank < 1 || rank > Math.min(inputs, targets)) {
      throw Require.invalid(
          "rank is %d, but must be from 1 to %d for a %d×%d map",
          rank, Math.min(inputs, targets), targets, inputs);
    }
    return Memory.guard(
        () -> "training a map of rank " + rank + " on " + signals,
        "choose a lower rank, or fewer samples",
        () -> descend(signals, rank, seed));
  }

  private LowRankMap descend(Samples signals, int rank, long seed) {
    int inputs = operator.outputShape().size();
    int targets = signals.shape().size();
    Matrices.requireRoom(rank, Math.max(inputs, targets));
    Samples examples = signals.load();
    SplittableRandom random = Seeds.WEIGHTS.stream(seed, 0);
    DMatrixRMaj encoder = smallWeights(rank, inputs, random);
    DMatrixRMaj decoderRows = smallWeights(rank, targets, random);
    var encoderUpdate = new Adam(encoder.data);
    var decoderUpdate = new Adam(decoderRows.data);
    for (int step = 0; step < steps; step++) {
      Samples batch = examples.select(random.ints(batchSize, 0, examples.count()).toArray());
      DMatrixRMaj observed = noise.addTo(operator.apply(batch), random.nextLong()).toMatrix();
      DMatrixRMaj codes = Dense.multiplyTransB(observed, encoder);
      DMatrixRMaj errors = Dense.multiply(codes, decoderRows);
      CommonOps_DDRM.subtractEquals(errors, batch.toMatrix());
      if (Require.firstNonFinite(errors.data, 0, errors.data.length) >= 0) {
        throw Require.invalid(
            "training diverged at step %d: the learning rate is %s, but must be lower",
            step, learningRate);
      }
      // The loss's constant factor is left out of the gradients, because Adam divides it away.
      double rate = learningRate * (1 + StrictMath.cos(Math.PI * step / steps)) / 2;
      encoderUpdate.step(
          Dense.multiplyTransA(Dense.multiplyTransB(errors, decoderRows), observed).data, rate);
      decoderUpdate.step(Dense.multiplyTransA(codes, errors).data, rate);
      progress.update("training rank " + rank, step + 1L, steps);
    }
    return LowRankMap.of(encoder, Matrices.transpose(decoderRows))
        .withShapes(operator.outputShape(), signals.shape())
        .withDescription("from " + this + " on " + signals.count() + " samples, seed " + seed);
  }

  private static DMatrixRMaj smallWeights(int rows, int columns, SplittableRandom random) {
    return Matrices.scaleRows(
        Seeds.WEIGHTS.gaussian(rows, columns, random.nextLong()), i -> 0.3 / Math.sqrt(columns));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "Adam training (%s; %s; %d steps of %d samples, learning rate %.3g)",
        operator,
        noise,
        steps,
        batchSize,
        learningRate);
  }
}
