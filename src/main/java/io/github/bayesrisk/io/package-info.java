/**
 * Files of samples and of models. Whatever is wrong with a file comes out as an {@link
 * java.io.UncheckedIOException} that names the file and the cause.
 */
package io.github.bayesrisk.io;
