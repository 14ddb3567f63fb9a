/** Runnable experiments, written on the public API alone. */
package io.github.bayesrisk.examples;
