package io.github.bayesrisk.internal.linalg.openblas;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.GramSum;
import io.github.bayesrisk.internal.linalg.dense.IntegerGramSum;
import io.github.bayesrisk.internal.linalg.dense.Kernels;
import io.github.bayesrisk.internal.linalg.dense.Operand;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;

/** A processor takes only one of the two layouts, so both are called directly here. */
class PanelsTest {
  private static Kernels kernels(boolean packs) {
    OpenBlas.load();
    return new OpenBlasKernels(packs);
  }

  private static Operand stored(DMatrixRMaj matrix, boolean asTranspose) {
    return asTranspose ? Operand.of(transposed(matrix)).transpose() : Operand.of(matrix);
  }

  @Property(tries = 60, seed = "1")
  void productsAreThoseOfTheDefinition(
      @ForAll boolean packs,
      @ForAll boolean flipLeft,
      @ForAll boolean flipRight,
      @ForAll @IntRange(min = 1, max = 500) int rows,
      @ForAll @IntRange(min = 1, max = 300) int inner,
      @ForAll @IntRange(min = 1, max = 200) int columns) {
    DMatrixRMaj a = gaussian(rows, inner, 1);
    DMatrixRMaj b = gaussian(inner, columns, 2);
    var product = new DMatrixRMaj(rows, columns);
    kernels(packs).multiply(stored(a, flipLeft), stored(b, flipRight), product);
    assertClose(product, times(a, b), 1e-13);

    var gram = new DMatrixRMaj(rows, rows);
    kernels(packs).gram(stored(a, flipLeft), gram);
    Matrices.mirrorLower(gram);
    assertClose(gram, times(a, transposed(a)), 1e-13);
  }

  @Property(tries = 30, seed = "2")
  void eachMatrixOfAStackIsMultiplied(
      @ForAll boolean flip,
      @ForAll @IntRange(min = 1, max = 200) int rows,
      @ForAll @IntRange(min = 1, max = 40) int inner,
      @ForAll @IntRange(min = 1, max = 400) int columns) {
    DMatrixRMaj a = gaussian(rows, inner, 1);
    DMatrixRMaj upper = gaussian(inner, columns, 2);
    DMatrixRMaj lower = gaussian(inner, columns, 3);
    assertClose(
        Dense.multiplyEach(stored(a, flip), Matrices.stack(upper, lower)),
        Matrices.stack(times(a, upper), times(a, lower)),
        1e-13);
  }

  @Property(tries = 30, seed = "3")
  void sumsOfBytesAreExactInEitherPrecision(
      @ForAll boolean packs,
      @ForAll @IntRange(min = 0, max = 2500) int count,
      @ForAll @IntRange(min = 1, max = 150) int size) {
    var random = new Random(count);
    var expected = new DMatrixRMaj(size, size);
    var ofDoubles = new DMatrixRMaj(size, size);
    var ofFloats = new DMatrixRMaj(size, size);
    try (GramSum doubles = kernels(packs).gramSum(size, false);
        IntegerGramSum floats = kernels(packs).integerGramSum(size, false)) {
      for (int i = 0; i < count; i++) {
        // Values near the limit, where a block that was too long would round.
        double[] row = Vectors.of(size, j -> random.nextInt(2) - 128);
        float[] single = new float[size];
        for (int j = 0; j < size; j++) {
          single[j] = (float) row[j];
        }
        doubles.add(row);
        floats.add(single);
        Matrices.addOuterProduct(expected, 1, row);
      }
      doubles.flush();
      floats.flush();
      doubles.addTo(ofDoubles);
      floats.addTo(ofFloats);
    }
    Matrices.mirrorLower(ofDoubles);
    Matrices.mirrorLower(ofFloats);
    assertThat(ofDoubles.data).isEqualTo(expected.data);
    assertThat(ofFloats.data).isEqualTo(expected.data);
  }
}
