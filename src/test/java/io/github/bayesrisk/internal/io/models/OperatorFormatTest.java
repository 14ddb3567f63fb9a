package io.github.bayesrisk.internal.io.models;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.CompressedSensing;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.FunctionOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.SparseOperator;
import io.github.bayesrisk.forward.Tomography;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.ejml.sparse.csc.RandomMatrices_DSCC;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OperatorFormatTest {
  /** Too large for a matrix to be stored. */
  private static final Shape IMAGE = Shape.of(60, 50, 3);

  @TempDir Path folder;

  static List<ForwardOperator> operators() {
    Shape volume = Shape.volume(10, 30, 20);
    Samples mask = Samples.of(gaussian(1, 30, 1), Shape.of(5, 6));
    return List.of(
        Identity.of(IMAGE),
        GaussianBlur.alongAxes(volume, 1, 0, 2).withPadding(Padding.VALID),
        Convolution.of(volume, Samples.of(gaussian(1, 24, 1), Shape.of(2, 3, 4))),
        Inpainting.randomPixels(IMAGE, 0.9, 1),
        Inpainting.randomPixels(IMAGE, 0, 1),
        FourierSampling.radial(IMAGE, 9),
        Downsampling.byArea(volume, 1, 3, 2),
        Downsampling.afterBlur(GaussianBlur.of(IMAGE, 5, 1), 2)
            .then(CompressedSensing.of(Shape.of(2250), 3, 1)),
        Tomography.parallelBeam(IMAGE, 40),
        CoilSampling.of(mask),
        CoilSampling.of(mask, Samples.of(gaussian(1, 180, 2), Shape.of(3, 5, 6, 2))),
        SparseOperator.of(RandomMatrices_DSCC.rectangle(4500, 4500, 99, new Random(1))));
  }

  private ModelArchive saved(ForwardOperator operator) throws IOException {
    Path path = folder.resolve("operator.npz");
    OperatorFormat.add(new ModelArchive.Builder("test"), operator).write(path);
    return new ModelArchive(path);
  }

  @ParameterizedTest
  @MethodSource("operators")
  void aBuiltInOperatorComesBackAsItself(ForwardOperator operator) throws IOException {
    ForwardOperator read = OperatorFormat.read(saved(operator), null);
    assertThat(read).hasToString(operator.toString());
    assertThat(read.outputShape()).isEqualTo(operator.outputShape());
    Samples x = Samples.of(gaussian(1, operator.inputShape().size(), 3));
    assertClose(read.apply(x).toMatrix(), operator.apply(x).toMatrix(), 0);
  }

  @Test
  void aLargeOperatorOfTheUsersOwnMustBeGivenBack() throws IOException {
    ForwardOperator own = FunctionOperator.of(IMAGE, IMAGE, x -> x, y -> y);
    ModelArchive archive = saved(own);
    assertThat(OperatorFormat.read(archive, own)).isSameAs(own);
    assertThatIOException()
        .isThrownBy(() -> OperatorFormat.read(archive, null))
        .withMessageContaining("ModelFiles.read(path, operator)");
    assertThatIOException()
        .isThrownBy(() -> OperatorFormat.read(archive, Inpainting.centralBox(IMAGE, 1, 1)))
        .withMessageContaining("acts differently");
  }
}
