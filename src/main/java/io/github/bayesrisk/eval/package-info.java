/** Metrics, sweeps over rank, plots and image grids. */
package io.github.bayesrisk.eval;
