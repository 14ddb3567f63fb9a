/** Iterative linear solvers: conjugate gradients, and the data step. Not part of the API. */
package io.github.bayesrisk.internal.solve;
