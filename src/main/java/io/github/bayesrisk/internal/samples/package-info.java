/** Argument checks on samples and shapes, for the packages that come after theirs. */
package io.github.bayesrisk.internal.samples;
