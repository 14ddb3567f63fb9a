/** The components of a mixture's estimator, and their posterior probabilities. */
package io.github.bayesrisk.internal.mixture;
