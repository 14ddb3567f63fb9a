package io.github.bayesrisk.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Noise;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Leaves files for src/test/python/numpy_reads_our_files.py, which CI runs afterwards. */
class NumpyExchangeTest {
  @Test
  void writesAModelWithItsInputAndOutput() {
    Path folder = Path.of("target", "numpy-exchange");
    Samples pixels = Phantoms.generate(200, 9, 12, 1);
    var blur = GaussianBlur.of(pixels.shape(), 5, 1);
    LowRankMap map =
        BayesRisk.inverse(Moments.of(pixels), blur, Noise.white(0.05)).affine().optimalMap(20);
    ModelFiles.write(map, folder.resolve("deblur.npz"));
    Map.of(
            "pixels.npy",
            pixels,
            "pixels.csv",
            pixels,
            "observed.npy",
            blur.apply(pixels),
            "estimate.npz",
            map.apply(blur.apply(pixels)))
        .forEach((name, samples) -> SampleFiles.write(samples, folder.resolve(name)));
    assertThat(SampleFiles.arrayNames(folder.resolve("deblur.npz")))
        .containsExactly(
            "format_version",
            "kind",
            "description",
            "input_unit",
            "input_magnitude",
            "output_unit",
            "input_names",
            "output_names",
            "input_shape",
            "input_shape_layout",
            "output_shape",
            "output_shape_layout",
            "encoder",
            "decoder",
            "bias");
  }
}
