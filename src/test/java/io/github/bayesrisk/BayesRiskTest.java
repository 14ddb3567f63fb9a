package io.github.bayesrisk;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Noise;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;

class BayesRiskTest {
  private final Samples images = Phantoms.generate(500, 20, 20, 2);
  private final ForwardOperator blur = GaussianBlur.of(images.shape(), 5, 1);

  private BayesRisk deblurring() {
    return BayesRisk.inverse(Moments.of(images), blur, Noise.white(0.05));
  }

  @Test
  void errorsNameTheArgumentItsValueAndWhatWasExpected() {
    BayesRisk problem = deblurring();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> problem.optimalMap(900))
        .withMessage("rank is 900, but a 400×400 map has rank at most 400");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> problem.minimumRisk(-1))
        .withMessage("rank is -1, but must be at least 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> problem.rankFor(1e-9))
        .withMessageContaining("no rank reaches less than");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> problem.risk(new DMatrixRMaj(3, 400)))
        .withMessageContaining("must be 400×400");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                BayesRisk.inverse(Moments.of(images), Identity.of(Shape.of(10, 40)), Noise.none()))
        .withMessageContaining("20×20, but 10×40");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BayesRisk.denoising(Moments.of(images), Noise.perCoordinate(1, 2)))
        .withMessage("the noise is for 2 values, but each observation has 400");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BayesRisk.fromPairs(images, images.slice(0, 9)))
        .withMessageContaining("500 inputs, but 9 targets");
  }

  @Test
  void manySamplesAndFewGetTheSameEstimates() {
    LowRankMap map =
        LowRankMap.of(gaussian(6, 6, 1), gaussian(7, 6, 2)).withBias(gaussian(1, 7, 3).data);
    Samples many = Samples.of(gaussian(100, 6, 4));
    assertThat(map.apply(many).get(99)).containsExactly(map.apply(many.get(99)), within(1e-12));
  }

  @Test
  void aMapDoesNotDependOnWhatWasAskedBefore() {
    BayesRisk used = deblurring();
    used.optimalMap(400);
    used.optimalMap(100);
    assertThat(used.optimalMap(7).encoder().data)
        .isEqualTo(deblurring().optimalMap(7).encoder().data);
  }

  @Test
  void lowerRanksAreTheFirstComponentsOfHigherOnes() {
    BayesRisk problem = deblurring();
    assertClose(
        problem.optimalMap(7).encoder(),
        CommonOps_DDRM.extract(problem.optimalMap(400).encoder(), 0, 7, 0, 400),
        1e-9);
  }

  @Test
  void aMapAppliesEncodesAndDecodesAsItsMatricesSay() {
    LowRankMap map = deblurring().affine().optimalMap(9);
    DMatrixRMaj codes = times(images.toMatrix(), transposed(map.encoder()));
    DMatrixRMaj expected = times(codes, transposed(map.decoder()));
    CommonOps_DDRM.addEquals(
        expected, times(SimpleMatrix.ones(500, 1).getDDRM(), matrix(1, map.bias())));
    assertClose(map.encode(images).toMatrix(), codes, 1e-13);
    assertClose(map.decode(Samples.of(codes)).toMatrix(), expected, 1e-13);
    assertClose(map.apply(images).toMatrix(), expected, 1e-13);
    assertThat(map.apply(images.get(3)))
        .containsExactly(Samples.of(expected).get(3), within(1e-13));
    assertThat(map.apply(images).shape()).isEqualTo(images.shape());
    assertThat(map.toString())
        .startsWith("rank-9 affine map from 20×20 to 20×20, optimal for")
        .doesNotContain("\n");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> map.apply(new double[3]))
        .withMessageContaining("has 3 values, but must have 400");
  }

  @Test
  void whatIsReturnedCanBeChangedWithoutHarm() {
    Moments moments = Moments.of(images);
    BayesRisk problem = BayesRisk.autoencoding(moments).affine();
    LowRankMap map = problem.optimalMap(2);
    double[] before = map.apply(images.get(0));
    for (double[] returned :
        List.of(
            moments.mean(),
            moments.covariance().data,
            map.encoder().data,
            map.decoder().data,
            map.bias(),
            problem.inputCentre())) {
      Arrays.fill(returned, 7);
    }
    assertThat(map.apply(images.get(0))).isEqualTo(before);
    assertThat(BayesRisk.autoencoding(moments).affine().optimalMap(2).apply(images.get(0)))
        .isEqualTo(before);
  }

  @Test
  void sixtyFourThreadsGetTheAnswerOfOne() throws Exception {
    BayesRisk shared = deblurring();
    double[] expected = deblurring().optimalMap(20).apply(images).toMatrix().data;
    List<Callable<double[]>> jobs =
        IntStream.range(0, 64)
            .<Callable<double[]>>mapToObj(
                i ->
                    () ->
                        (i % 2 == 0 ? shared : deblurring())
                            .optimalMap(20)
                            .apply(images)
                            .toMatrix()
                            .data)
            .toList();
    ExecutorService pool = Executors.newFixedThreadPool(64);
    try {
      for (Future<double[]> result : pool.invokeAll(jobs)) {
        assertThat(Arrays.equals(result.get(), expected)).isTrue();
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void anInterruptStopsTheWorkAndLeavesTheProblemUsable() {
    BayesRisk problem = deblurring();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> problem.optimalMap(5)).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(problem.minimumRisk(5)).isEqualTo(deblurring().minimumRisk(5));
  }

  @Test
  void manyDimensionsWorkFromFewSamplesButAreRefusedAsAMatrix() {
    Samples wide = Samples.of(gaussian(30, 46_341, 1));
    Moments moments = Moments.of(wide);
    for (Runnable dense :
        List.<Runnable>of(
            moments::covariance, moments::secondMoment, Identity.of(wide.shape())::toMatrix)) {
      assertThatIllegalArgumentException()
          .isThrownBy(dense::run)
          .withMessageContaining("46341×46341 matrix would take 17.2 GB");
    }
    var smear = GaussianBlur.of(wide.shape(), 5, 1);
    LowRankMap map = BayesRisk.inverse(moments, smear, Noise.none()).optimalMap();
    assertClose(map.apply(smear.apply(wide)).toMatrix(), wide.toMatrix(), 1e-10);
    assertClose(
        BayesRisk.autoencoding(moments).affine().optimalMap(29).apply(wide).toMatrix(),
        wide.toMatrix(),
        1e-10);
  }

  @Test
  void repeatedSamplesInManyDimensionsGiveTheirTrueRank() {
    Samples distinct = Samples.of(gaussian(20, 30_000, 2));
    LowRankMap map =
        BayesRisk.autoencoding(Moments.of(Samples.concat(List.of(distinct, distinct))))
            .optimalMap();
    assertThat(map.rank()).isEqualTo(20);
    assertClose(map.apply(distinct).toMatrix(), distinct.toMatrix(), 1e-10);
  }
}
