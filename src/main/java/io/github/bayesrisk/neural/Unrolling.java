package io.github.bayesrisk.neural;

import java.util.ArrayList;
import java.util.List;
import org.bytedeco.pytorch.Tensor;
import org.bytedeco.pytorch.global.torch;

/** One pass through the blocks of an {@link Architecture}, in the units of {@link Physics}. */
final class Unrolling {
  /** R, in a given block. */
  interface BlockFunction {
    Tensor apply(int block, Tensor rows);
  }

  private final int blocks;
  private final Physics.Maps maps;
  private final Tape tape;
  private final BlockFunction regulariser;

  Unrolling(int blocks, Physics.Maps maps, Tape tape, BlockFunction regulariser) {
    this.blocks = blocks;
    this.maps = maps;
    this.tape = tape;
    this.regulariser = regulariser;
  }

  Tensor neumann(Tensor back, Tensor eta) {
    return series(back.mul(eta), (k, x) -> x.sub(gradient(k, x).mul(eta)));
  }

  Tensor preconditioned(Tensor start) {
    return series(start, (k, x) -> unresolved(x.sub(regulariser.apply(k, x))));
  }

  /**
   * The two series that saved networks of format version 1 were trained with: T is not applied to
   * R.
   */
  Tensor seriesOfVersion1(Tensor start, boolean fromOptimum) {
    return series(
        start,
        (k, x) ->
            (fromOptimum && k == 0 ? torch.zeros_like(x) : unresolved(x))
                .sub(regulariser.apply(k, x)));
  }

  Tensor gradientDescent(Tensor back, Tensor eta) {
    return last(back.mul(eta), (k, x) -> x.add(back.sub(gradient(k, x)).mul(eta)));
  }

  Tensor modl(Tensor start) {
    return last(start, (k, x) -> start.add(unresolved(x.sub(regulariser.apply(k, x)))));
  }

  Tensor residual(Tensor back) {
    return last(back, (k, x) -> x.sub(regulariser.apply(k, x)));
  }

  private Tensor gradient(int block, Tensor x) {
    return maps.normal().apply(tape, x).add(regulariser.apply(block, x));
  }

  private Tensor unresolved(Tensor x) {
    return maps.unresolved().apply(tape, x);
  }

  private Tensor series(Tensor first, BlockFunction next) {
    return terms(first, next).stream().reduce(Tensor::add).orElseThrow();
  }

  private Tensor last(Tensor first, BlockFunction next) {
    return terms(first, next).get(blocks);
  }

  private List<Tensor> terms(Tensor first, BlockFunction next) {
    List<Tensor> terms = new ArrayList<>(List.of(tape.cut(first)));
    for (int k = 0; k < blocks; k++) {
      terms.add(tape.cut(next.apply(k, terms.get(k))));
    }
    return terms;
  }
}
