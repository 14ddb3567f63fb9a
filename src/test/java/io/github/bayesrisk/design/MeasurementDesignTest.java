package io.github.bayesrisk.design;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.eval.RiskPlot;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.Tomography;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasurementDesignTest {
  private static final Noise NOISE = Noise.white(0.3);

  private static DMatrixRMaj gaussian(int rows, int columns, long seed) {
    return RandomMatrices_DDRM.rectangleGaussian(rows, columns, 0, 1, new Random(seed));
  }

  /** The textbook risk, tr(Γ − ΓFᵀ(FΓFᵀ + Γε)⁻¹FΓ), on some outputs. */
  private static double risk(
      Moments moments, ForwardOperator operator, Noise noise, int... outputs) {
    var prior = SimpleMatrix.wrap(moments.covariance());
    var pick = new SimpleMatrix(outputs.length, operator.outputShape().size());
    IntStream.range(0, outputs.length).forEach(i -> pick.set(i, outputs[i], 1));
    var f = pick.mult(SimpleMatrix.wrap(operator.toMatrix()));
    var errors =
        pick.mult(SimpleMatrix.wrap(noise.covariance(pick.getNumCols()))).mult(pick.transpose());
    var cross = f.mult(prior);
    return prior
        .minus(cross.transpose().mult(cross.mult(f.transpose()).plus(errors).solve(cross)))
        .trace();
  }

  private static int[] members(int set) {
    return BitSet.valueOf(new long[] {set}).stream().toArray();
  }

  @Property(tries = 40, seed = "1")
  void findsTheBestSubsetOfASmallProblem(@ForAll long seed) {
    Moments moments = Moments.of(Samples.of(gaussian(9, 6, seed)));
    var operator = MatrixOperator.of(gaussian(10, 6, seed + 1));
    Noise noise = Noise.correlated(Moments.of(Samples.of(gaussian(30, 10, seed + 2))).covariance());
    double best =
        IntStream.range(0, 1 << 10)
            .filter(set -> Integer.bitCount(set) == 4)
            .mapToDouble(set -> risk(moments, operator, noise, members(set)))
            .min()
            .orElseThrow();

    var chosen = MeasurementDesign.of(moments, operator, noise).choose(4);

    assertThat(chosen.risks()[3]).isCloseTo(best, withinPercentage(1e-5));
    assertThat(BayesRisk.inverse(moments, chosen.operator(), chosen.noise()).affine().minimumRisk())
        .isCloseTo(best, withinPercentage(1e-5));
  }

  @Test
  void ordersPixelsByTheirFallInRiskUnderEveryFormOfMoments() {
    Shape shape = Shape.image(4, 5, 3);
    Samples images =
        GaussianBlur.of(shape, 3, 1)
            .apply(Samples.of(Dense.multiply(gaussian(12, 9, 1), gaussian(9, 60, 2)), shape));
    Moments stationary = Moments.stationary(images);
    for (Moments moments :
        List.of(
            Moments.of(images),
            stationary,
            Moments.ledoitWolf(images),
            Moments.of(images).blend(stationary, 0.4))) {
      for (ForwardOperator operator : List.of(Identity.of(shape), GaussianBlur.of(shape, 3, 0.7))) {
        double first =
            IntStream.range(0, 20)
                .mapToDouble(p -> risk(moments, operator, NOISE, 3 * p, 3 * p + 1, 3 * p + 2))
                .min()
                .orElseThrow();
        var design = MeasurementDesign.of(moments, operator, NOISE).byPixel();
        var three = design.choose(3);

        assertThat(design.choose(1).risks()[0]).isCloseTo(first, withinPercentage(1e-5));
        for (int i = 0; i < 3; i++) {
          assertThat(three.risks()[i])
              .isCloseTo(
                  risk(moments, operator, NOISE, Arrays.copyOf(three.outputs(), 3 * i + 3)),
                  withinPercentage(1e-5));
        }
      }
    }
  }

  @Test
  void keepsForbidsAndStaysWithinTheBudget() {
    Moments moments = Moments.of(new double[5], CommonOps_DDRM.diag(1, 5, 4, 3, 9));
    var design = MeasurementDesign.of(moments, Identity.of(Shape.of(5)), Noise.none());

    var chosen = design.keeping(0).forbidding(4).choose(3);

    assertThat(chosen.indices()).containsExactly(0, 1, 2);
    assertThat(chosen.risks()).containsExactly(new double[] {21, 16, 12}, within(1e-7));
    // The best value for money, candidate 0, would leave too little for candidate 4.
    assertThat(design.withCosts(0.1, 4, 4, 4, 4).chooseWithin(4).indices()).containsExactly(4);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> design.keeping(1).forbidding(1))
        .withMessageContaining("both");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> design.keeping(7))
        .withMessageContaining("no candidate 7");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> design.choose(6))
        .withMessageContaining("count");
    assertThatIllegalArgumentException()
        .isThrownBy(design::byLine)
        .withMessageContaining("withGroups");
  }

  @Test
  void choosesMoreExactSensorsThanTheSignalHasDimensions() {
    Moments moments = Moments.of(Samples.of(gaussian(4, 30, 1)));

    var chosen = MeasurementDesign.of(moments, Identity.of(Shape.of(30)), Noise.none()).choose(10);

    assertThat(chosen.indices()).doesNotHaveDuplicates();
    assertThat(chosen.risks()[2]).isCloseTo(0, within(1e-6));
    assertThat(chosen.risks()[9]).isCloseTo(0, within(1e-6));
  }

  @Test
  void statesTheErrorOfNewSamples(@TempDir Path folder) {
    Samples all = Phantoms.generate(660, 12, 12, 1);
    Samples examples = all.slice(0, 60);
    Samples test = all.slice(60, 660);
    var chosen =
        MeasurementDesign.of(examples, Identity.of(all.shape()), Noise.white(0.05)).choose(15);

    Samples estimates =
        BayesRisk.inverse(examples, chosen.operator(), chosen.noise())
            .estimate(chosen.noise().addTo(chosen.operator().apply(test), 2));

    assertThat(chosen.risks()[14])
        .isCloseTo(Metrics.squaredError(test, estimates).mean(), withinPercentage(20));
    assertThat(chosen.picture().get(0)[3 * chosen.indices()[0]]).isEqualTo(1);
    RiskPlot.write(chosen, folder.resolve("risks.png"));
    assertThat(folder.resolve("risks.png")).isNotEmptyFile();
  }

  @Test
  void takesNoLineWhoseMirrorImageItHas() {
    Samples phantoms = Phantoms.generate(40, 24, 16, 1);
    var everything = FourierSampling.cartesian(phantoms.shape(), 1, 1, 1);

    var chosen = MeasurementDesign.of(phantoms, everything, Noise.white(0.001)).byLine().choose(5);

    assertThat(Arrays.stream(chosen.indices()).map(line -> Math.abs(line - 8)))
        .doesNotHaveDuplicates()
        .contains(0, 1);
    assertThat(chosen.outputs()).hasSize(5 * 2 * 24);
    assertThat(chosen.risks()[4]).isLessThan(chosen.risks()[0]);
  }

  @Test
  void takesALineInAllCoils() {
    Shape image = Shape.image(12, 8, 2);
    Samples images = GaussianBlur.of(image, 5, 1.5).apply(NOISE.sample(30, image, 1));
    Samples sensitivities =
        Samples.of(
            Matrices.rowView(Vectors.of(3 * image.size(), i -> 1 + i % 2)),
            Shape.volume(3, 12, 8, 2));
    var scanner =
        CoilSampling.of(
            Samples.of(SimpleMatrix.ones(1, 96).getDDRM(), Shape.of(12, 8)), sensitivities);

    var chosen =
        MeasurementDesign.of(images.withShape(Shape.of(image.size())), scanner, Noise.white(0.01))
            .byLine()
            .choose(1);

    assertThat(chosen.indices()).containsExactly(4);
    assertThat(chosen.outputs()).hasSize(3 * 12 * 2);
    assertThat(chosen.picture().shape()).isEqualTo(Shape.image(12, 8, 3));
  }

  @Test
  void findsTheBestSensorOfManySmoothFields() {
    DMatrixRMaj fields = Dense.multiply(gaussian(300, 12, 1), gaussian(12, 1100, 2));
    Moments moments = Moments.of(Samples.of(fields));
    DMatrixRMaj covariance = moments.covariance();
    double[] norms = Matrices.rowSquaredNorms(covariance);
    double[] gains = Vectors.of(norms.length, j -> norms[j] / (covariance.get(j, j) + 0.09));

    var chosen = MeasurementDesign.of(moments, Identity.of(moments.shape()), NOISE).choose(1);

    assertThat(chosen.indices()).containsExactly(Vectors.descendingOrder(gains)[0]);
  }

  @Test
  void spreadsAngles() {
    Samples phantoms = Phantoms.generate(40, 12, 12, 1);
    var scanner = Tomography.parallelBeam(phantoms.shape(), 12);

    int[] angles =
        MeasurementDesign.of(Moments.stationary(phantoms), scanner, Noise.white(0.05))
            .byAngle()
            .choose(2)
            .indices();

    assertThat(Math.abs(angles[0] - angles[1])).isBetween(4, 8);
  }
}
