/** Internal: typed access to what public types hold. Not part of the API. */
package io.github.bayesrisk.internal.access;
