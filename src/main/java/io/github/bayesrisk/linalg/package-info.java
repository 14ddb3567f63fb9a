/** Tells which library runs the heavy linear algebra. */
package io.github.bayesrisk.linalg;
