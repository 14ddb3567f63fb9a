/** Priors made of several Gaussians, whose best estimator is a weighted mean of affine maps. */
package io.github.bayesrisk.mixture;
