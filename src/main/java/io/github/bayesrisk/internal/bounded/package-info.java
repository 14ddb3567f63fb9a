/** Regularised least squares whose unknowns are held between bounds. */
package io.github.bayesrisk.internal.bounded;
