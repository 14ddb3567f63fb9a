/** Samples of one shape, as bytes, floats or doubles, in memory or read by blocks. */
package io.github.bayesrisk.data;
