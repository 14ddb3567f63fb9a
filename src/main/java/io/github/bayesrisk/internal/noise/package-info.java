/** Measuring the noise in an observation. Not part of the API. */
package io.github.bayesrisk.internal.noise;
