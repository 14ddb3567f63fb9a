package io.github.bayesrisk.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AxesTest {
  /** Samples whose stored values count up from 0. */
  private static Samples counting(Encoding encoding, int count, Shape shape) {
    int length = count * shape.size();
    double[] values =
        IntStream.range(0, length).mapToDouble(i -> (double) i / encoding.divisor()).toArray();
    Block block = new Block(values, Encoding.DOUBLES, 0, count, shape.size()).as(encoding);
    return new Samples(
        new Blocks(
            List.of(new Block(block.array(), encoding, 0, length / shape.size(), shape.size()))),
        shape,
        List.of());
  }

  @ParameterizedTest
  @EnumSource(Encoding.class)
  void channelsLastKeepsTheEncoding(Encoding encoding) {
    Samples pixels = counting(encoding, 2, Shape.of(3, 1, 2)).channelsLast();
    assertThat(pixels.shape()).isEqualTo(Shape.of(1, 2, 3));
    assertThat(pixels.encoding()).isEqualTo(encoding);
    assertThat(pixels.unscaled().get(1)).containsExactly(6, 8, 10, 7, 9, 11);
  }

  @Test
  void everySixteenBitPixelSurvivesARearrangement() {
    Samples all = counting(Encoding.PIXELS_16, 1, Shape.of(1, 256, 256));
    assertThat(all.channelsLast().unscaled().get(0))
        .isEqualTo(IntStream.range(0, 65_536).asDoubleStream().toArray());
  }

  @Test
  void channelsLastStatesWhatTheAxesMean() {
    assertThat(counting(Encoding.FLOATS, 1, Shape.of(6, 2, 5)).channelsLast().shape())
        .isEqualTo(Shape.image(2, 5, 6));
    assertThat(counting(Encoding.FLOATS, 1, Shape.of(2, 3, 4, 5)).channelsLast().shape())
        .isEqualTo(Shape.volume(3, 4, 5, 2));
  }

  @ParameterizedTest
  @EnumSource(Encoding.class)
  void pagesBecomeOneVolumeAndBack(Encoding encoding) {
    Samples stack = counting(encoding, 5, Shape.of(2, 3));
    for (Samples pages :
        List.of(stack.slice(1, 5), Samples.concat(List.of(stack.slice(1, 2), stack.slice(2, 5))))) {
      Samples volume = pages.asVolume();
      assertThat(volume.count()).isOne();
      assertThat(volume.shape()).isEqualTo(Shape.volume(4, 2, 3));
      assertThat(volume.encoding()).isEqualTo(encoding);
      assertThat(volume.unscaled().get(0))
          .isEqualTo(IntStream.range(6, 30).asDoubleStream().toArray());
      assertThat(volume.pages().shape()).isEqualTo(stack.shape());
      assertThat(volume.pages().get(3)).isEqualTo(stack.get(4));
    }
  }

  @Test
  void aVolumeKeepsItsPagesChannels() {
    Samples volume = counting(Encoding.FLOATS, 4, Shape.image(2, 3, 6)).asVolume();
    assertThat(volume.shape()).isEqualTo(Shape.volume(4, 2, 3, 6));
    assertThat(volume.pages().shape()).isEqualTo(Shape.image(2, 3, 6));
    assertThatThrownBy(volume::asVolume).hasMessageContaining("must be images");
    assertThatThrownBy(() -> volume.pages().pages()).hasMessageContaining("Shape.volume");
  }

  @Test
  void theRowsOfAKernelBecomeOneSample() {
    Samples kernel = Samples.of(new double[][] {{1, 2, 3}, {4, 5, 6}}).asOneSample();
    assertThat(kernel.shape()).isEqualTo(Shape.of(2, 3));
    assertThat(kernel.get(0)).containsExactly(1, 2, 3, 4, 5, 6);
  }

  /** The values are those of numpy.moveaxis(arange(12).reshape(2, 2, 3), -1, 0). */
  @Test
  void samplesLast() {
    Samples images = counting(Encoding.PIXELS_8, 2, Shape.of(2, 3)).samplesLast();
    assertThat(images).hasToString("3 samples of 2×2, 8-bit pixels scaled to [0, 1]");
    assertThat(images.unscaled().toMatrix().data)
        .containsExactly(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11);
  }

  @Property(tries = 40, seed = "1")
  void anyAxisCanCountTheSamples(
      @ForAll @Size(min = 2, max = 4) List<@IntRange(min = 1, max = 23) Integer> lengths,
      @ForAll long seed) {
    int[] axes = lengths.stream().mapToInt(Integer::intValue).toArray();
    var random = new Random(seed);
    int axis = random.nextInt(axes.length);
    Samples moved =
        counting(Encoding.DOUBLES, axes[0], Shape.of(Arrays.copyOfRange(axes, 1, axes.length)))
            .samplesAlong(axis);
    int[] index = Arrays.stream(axes).map(random::nextInt).toArray();
    int before = 0;
    int after = 0;
    for (int i = 0; i < axes.length; i++) {
      before = before * axes[i] + index[i];
      after = i == axis ? after : after * axes[i] + index[i];
    }
    assertThat(moved.count()).isEqualTo(axes[axis]);
    assertThat(moved.get(index[axis])[after]).isEqualTo(before);
  }

  @Test
  void magnitudeAndPhase() {
    var values = DMatrixRMaj.wrap(1, 8, new double[] {3, 4, 0, -2, -1, 0, 3e200, 4e200});
    Samples complex = Samples.of(values, Shape.of(2, 2, 2));
    assertThat(complex.magnitude().shape()).isEqualTo(Shape.of(2, 2));
    assertThat(complex.magnitude().get(0)).startsWith(5, 2, 1);
    assertThat(complex.magnitude().get(0)[3] / 5e200).isCloseTo(1, within(1e-15));
    assertThat(complex.phase().get(0))
        .containsExactly(
            new double[] {0.9272952180016122, -Math.PI / 2, Math.PI, 0.9272952180016122},
            within(1e-15));
    assertThat(complex.withShape(Shape.volume(1, 2, 2, 2)).phase().shape())
        .isEqualTo(Shape.volume(1, 2, 2));
    assertThatThrownBy(() -> complex.withShape(Shape.volume(2, 2, 2)).magnitude())
        .hasMessageContaining("last axis of two");
    assertThatThrownBy(() -> complex.withShape(Shape.of(2, 4)).magnitude())
        .hasMessageContaining("last axis of two");
  }
}
