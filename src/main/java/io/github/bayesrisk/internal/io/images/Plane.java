package io.github.bayesrisk.internal.io.images;

import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileVersion;

/**
 * One channel of one slice in a TIFF, or all its bands if it has them together. It is nearly always
 * a page.
 *
 * @param number that of its first page, counted from 0
 * @param page what says how its numbers are stored
 * @param numbers reads them, row by row with bands interleaved, in the page's byte order
 */
record Plane(
    FileVersion file,
    int number,
    TiffPage page,
    int height,
    int width,
    int bands,
    Failures.Reading<byte[]> numbers) {
  /** The bytes of its numbers. */
  int length() {
    return height * width * bands * page.type.bytes();
  }

  boolean isLike(Plane other) {
    return height == other.height
        && width == other.width
        && bands == other.bands
        && page.type == other.page.type
        && page.bits == other.page.bits
        && page.order().equals(other.page.order());
  }

  /** Whether its bands are the page's, so that the page's alpha and palette hold for it. */
  boolean hasPagesBands() {
    return bands == page.bands;
  }
}
