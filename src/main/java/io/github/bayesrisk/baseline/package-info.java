/** The methods that the optimal map is compared with. */
package io.github.bayesrisk.baseline;
