/**
 * Internal: the stationary and diagonal forms that signals and noise share. Not part of the API.
 */
package io.github.bayesrisk.internal.covariance;
