package io.github.bayesrisk.internal.lowrank;

import org.ejml.data.DMatrixRMaj;

/** Answers the questions that a problem is asked. Rows are measured from the problem's centre. */
public interface Optimum {
  /** The optimal map of at most this rank, with orthonormal decoder rows. */
  Factors factors(int rank);

  /** The same, or one that is quicker to find and has the same squared errors to rounding. */
  default Factors factorsForErrors(int rank) {
    return factors(rank);
  }

  /** Its risk. */
  double risk(int rank);

  /** By how much each of its components lowers the risk. */
  double[] gains(int rank);

  /** The optimum with no limit on the rank, applied to each row of inputs. */
  DMatrixRMaj estimate(DMatrixRMaj inputs);

  /** What tells how that optimum would change if samples were left out. */
  Influence influence();
}
