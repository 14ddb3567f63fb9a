/** The arrays that each kind of model is saved as. */
package io.github.bayesrisk.internal.io.models;
