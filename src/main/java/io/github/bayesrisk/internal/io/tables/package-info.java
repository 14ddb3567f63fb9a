/** Tables of delimited text. */
package io.github.bayesrisk.internal.io.tables;
