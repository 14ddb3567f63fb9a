/**
 * The stages of local maps. {@link io.github.bayesrisk.internal.local.Stage} is the method, and
 * {@link io.github.bayesrisk.internal.local.Training} is how it is fitted.
 */
package io.github.bayesrisk.internal.local;
