/** Restores one image or volume, with no clean examples. */
package io.github.bayesrisk.restore;
