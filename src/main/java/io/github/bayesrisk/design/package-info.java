/** Where to measure: sensors, k-space lines and angles, chosen by their Bayes risk. */
package io.github.bayesrisk.design;
