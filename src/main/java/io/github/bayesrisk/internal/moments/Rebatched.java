package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Batches joined until each, except perhaps the last, has as many samples as its user needs. */
final class Rebatched implements Iterator<Samples> {
  private final Iterator<Samples> batches;
  private final IntUnaryOperator countForSize;

  Rebatched(Iterator<Samples> batches, IntUnaryOperator countForSize) {
    this.batches = batches;
    this.countForSize = countForSize;
  }

  @Override
  public boolean hasNext() {
    return batches.hasNext();
  }

  @Override
  public Samples next() {
    List<Samples> parts = new ArrayList<>(List.of(batches.next()));
    int missing = countForSize.applyAsInt(parts.get(0).shape().size()) - parts.get(0).count();
    while (missing > 0 && batches.hasNext()) {
      Samples part = batches.next();
      parts.add(part);
      missing -= part.count();
    }
    return Samples.concat(parts);
  }
}
