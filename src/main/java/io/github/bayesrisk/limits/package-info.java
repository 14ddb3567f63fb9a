/** How a job that is too large for this JVM is refused. */
package io.github.bayesrisk.limits;
