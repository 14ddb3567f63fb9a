/** What a fitted regression consists of. */
package io.github.bayesrisk.internal.graph;
