package io.github.bayesrisk.design;

/** How far each group would lower the risk, given those that have been measured. */
interface Gains {
  double of(int group);

  void measure(int group);
}
