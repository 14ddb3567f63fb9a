package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Preconditioned conjugate gradients for A·x = b, with A symmetric and positive semidefinite
 * (Hestenes and Stiefel, 1952).
 *
 * <p>Several right-hand sides advance in lockstep, so that one dense product can serve them all,
 * and each drops out when it has converged. Each takes two vectors beyond its b and x.
 */
public final class ConjugateGradients {
  /** A matrix, given by what it does to a group of vectors. */
  @FunctionalInterface
  public interface LinearMap {
    /** The identity, for no preconditioner. */
    LinearMap IDENTITY =
        (inputs, outputs) -> {
          for (int i = 0; i < inputs.size(); i++) {
            System.arraycopy(inputs.get(i), 0, outputs.get(i), 0, inputs.get(i).length);
          }
        };

    /** Overwrites each output with the matrix times its input, and changes no input. */
    void apply(List<double[]> inputs, List<double[]> outputs);

    /** The matrix that writes its product with one vector to another. */
    static LinearMap ofEach(BiConsumer<double[], double[]> product) {
      return (inputs, outputs) -> {
        for (int i = 0; i < inputs.size(); i++) {
          product.accept(inputs.get(i), outputs.get(i));
        }
      };
    }
  }

  /** The state of one right-hand side. */
  static class Search {
    final double[] solution;

    /** r = b − A·x. */
    final double[] residual;

    /** p, along which x moves next. */
    final double[] direction;

    /** The preconditioned residual M·r, and then whatever the recurrence keeps there. */
    final double[] scratch;

    /** rᵀM·r. */
    double squaredResidual;

    /** bᵀM·b, or NaN until it is known. */
    double squaredRightSide = Double.NaN;

    /** pᵀA·p. */
    double curvature;

    /** The multiple of p that x has just moved by. */
    double step;

    Outcome outcome = Outcome.EXACT;

    Search(double[] solution, double[] residual) {
      this.solution = solution;
      this.residual = residual;
      direction = new double[solution.length];
      scratch = new double[solution.length];
    }

    /** √(rᵀM·r) over √(bᵀM·b). Without a guess, b is the first residual. */
    double relativeResidual() {
      if (Double.isNaN(squaredRightSide)) {
        squaredRightSide = squaredResidual;
      }
      return squaredResidual == 0 ? 0 : Math.sqrt(Math.abs(squaredResidual / squaredRightSide));
    }
  }

  /** What differs between a plain system and one that is known through a factor of A. */
  interface Recurrence<S extends Search> {
    /** Sets each search's curvature, for its direction. */
    void measureCurvatures(List<S> group);

    /** Brings each residual up to date, after the step. */
    void updateResiduals(List<S> group);

    /** The relative error that is compared with the tolerance. */
    double error(S search);
  }

  private ConjugateGradients() {}

  /**
   * Iterates until √(rᵀM·r) is within the tolerance of √(bᵀM·b), where r = b − A·x.
   *
   * @param matrix A. If it is singular, each b must be in its range
   * @param preconditioner M, a symmetric positive definite approximation of A⁻¹
   * @param rightSides each b, which is overwritten with its residual
   * @param solutions each starting guess, which is overwritten with the last iterate
   * @return how each ended. Nothing is thrown for one that has not converged
   * @throws java.util.concurrent.CancellationException if the thread is interrupted
   */
  public static List<Outcome> solve(
      LinearMap matrix,
      LinearMap preconditioner,
      List<double[]> rightSides,
      List<double[]> solutions,
      Stopping stopping) {
    List<Search> searches = new ArrayList<>();
    for (int i = 0; i < solutions.size(); i++) {
      searches.add(new Search(solutions.get(i), rightSides.get(i)));
    }
    var recurrence = new PlainRecurrence(matrix);
    recurrence.allowForGuesses(searches, preconditioner);
    return iterate(recurrence, preconditioner, searches, stopping);
  }

  /** Runs searches whose residuals are those of their starting guesses. */
  static <S extends Search> List<Outcome> iterate(
      Recurrence<S> recurrence, LinearMap preconditioner, List<S> searches, Stopping stopping) {
    List<S> active = new ArrayList<>(searches);
    for (int iterations = 0; !active.isEmpty(); iterations++) {
      Parallel.stopIfInterrupted();
      preconditioner.apply(arrays(active, s -> s.residual), arrays(active, s -> s.scratch));
      for (S search : active) {
        turn(search, iterations == 0);
        double error = recurrence.error(search);
        search.outcome = new Outcome(error <= stopping.tolerance(), iterations, error);
      }
      active.removeIf(search -> isOver(search.outcome, stopping));
      if (!active.isEmpty()) {
        recurrence.measureCurvatures(active);
        // No curvature means that what is left of b is outside A's range, where no step helps.
        active.removeIf(search -> !(search.curvature > 0));
      }
      for (S search : active) {
        search.step = search.squaredResidual / search.curvature;
        Vectors.addScaled(search.solution, search.step, search.direction);
      }
      if (!active.isEmpty()) {
        recurrence.updateResiduals(active);
      }
    }
    return searches.stream().map(search -> search.outcome).toList();
  }

  private static boolean isOver(Outcome outcome, Stopping stopping) {
    return outcome.converged()
        || outcome.iterations() == stopping.maxIterations()
        || Double.isNaN(outcome.error());
  }

  /** Makes the direction from M·r, conjugate to all earlier ones. */
  private static void turn(Search search, boolean first) {
    double previous = search.squaredResidual;
    search.squaredResidual = Vectors.dot(search.residual, search.scratch);
    double kept = first ? 0 : search.squaredResidual / previous;
    double[] direction = search.direction;
    double[] preconditioned = search.scratch;
    for (int i = 0; i < direction.length; i++) {
      direction[i] = preconditioned[i] + kept * direction[i];
    }
  }

  /** One array of each search. */
  static <S> List<double[]> arrays(List<S> group, Function<S, double[]> array) {
    return group.stream().map(array).toList();
  }

  private record PlainRecurrence(LinearMap matrix) implements Recurrence<Search> {
    /** Turns b into the residual. A guess of zero needs no products for that. */
    void allowForGuesses(List<Search> searches, LinearMap preconditioner) {
      List<Search> guessed =
          searches.stream().filter(search -> Vectors.norm(search.solution) != 0).toList();
      if (guessed.isEmpty()) {
        return;
      }
      preconditioner.apply(arrays(guessed, s -> s.residual), arrays(guessed, s -> s.scratch));
      for (Search search : guessed) {
        search.squaredRightSide = Vectors.dot(search.residual, search.scratch);
        if (search.squaredRightSide == 0) {
          Arrays.fill(search.solution, 0);
        }
      }
      matrix.apply(arrays(guessed, s -> s.solution), arrays(guessed, s -> s.scratch));
      guessed.forEach(search -> Vectors.addScaled(search.residual, -1, search.scratch));
    }

    @Override
    public void measureCurvatures(List<Search> group) {
      matrix.apply(arrays(group, s -> s.direction), arrays(group, s -> s.scratch));
      group.forEach(search -> search.curvature = Vectors.dot(search.direction, search.scratch));
    }

    @Override
    public void updateResiduals(List<Search> group) {
      group.forEach(search -> Vectors.addScaled(search.residual, -search.step, search.scratch));
    }

    @Override
    public double error(Search search) {
      return search.relativeResidual();
    }
  }
}
