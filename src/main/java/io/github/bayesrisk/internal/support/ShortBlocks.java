package io.github.bayesrisk.internal.support;

import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * A function for {@code Samples.mapBlocks} that needs no tall block, such as one that multiplies
 * along the axes of each sample. It is given blocks that stay in the cache.
 */
public record ShortBlocks(UnaryOperator<DMatrixRMaj> function)
    implements UnaryOperator<DMatrixRMaj> {
  @Override
  public DMatrixRMaj apply(DMatrixRMaj rows) {
    return function.apply(rows);
  }
}
