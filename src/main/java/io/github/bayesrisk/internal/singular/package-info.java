/**
 * Tells noise from signal by how observations spread over an operator's singular values. Where the
 * operator passes nothing there is only noise, and elsewhere the signal adds to it.
 */
package io.github.bayesrisk.internal.singular;
