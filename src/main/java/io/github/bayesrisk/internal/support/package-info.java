/** Internal: argument checks, threads, memory limits and file replacement. Not part of the API. */
package io.github.bayesrisk.internal.support;
