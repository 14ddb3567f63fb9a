/** What all file formats share: sources of bytes, number types, codecs and failures. */
package io.github.bayesrisk.internal.io;
