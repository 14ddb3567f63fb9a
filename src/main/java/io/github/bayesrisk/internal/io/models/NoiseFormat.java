package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.StationaryNoise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.noise.NoiseSpectrum;
import io.github.bayesrisk.internal.noise.Stationary;
import io.github.bayesrisk.internal.noise.Strength;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;

/** The arrays of a noise that no longer follows the signal. Their names start with a prefix. */
final class NoiseFormat {
  private NoiseFormat() {}

  /** For noise on observations of this shape. */
  static void add(ModelArchive.Builder archive, String prefix, Noise noise, Shape shape) {
    if (noise instanceof StationaryNoise stationary) {
      Stationary content = Contents.NOISE.open(stationary);
      NoiseSpectrum spectrum = content.spectrum();
      archive
          .integers(prefix + "_frequencies", spectrum.table().perAxis(spectrum.table()::length))
          .matrix(prefix + "_directions", spectrum.directions())
          .matrix(prefix + "_spectrum", new DMatrixRMaj(spectrum.variances()))
          .matrix(prefix + "_lines", new DMatrixRMaj(spectrum.lines()))
          .vector(prefix + "_scales", content.scales());
    } else if (noise.isIndependent()) {
      double[] variances = noise.covarianceOn(noise.isWhite() ? Shape.of(1) : shape).variances();
      archive.vector(prefix + "_sigma", Arrays.stream(variances).map(Math::sqrt).toArray());
    } else {
      archive.matrix(prefix + "_covariance", noise.covariance(shape.size()));
    }
  }

  static Noise read(ModelArchive archive, String prefix) throws IOException {
    if (archive.has(prefix + "_spectrum")) {
      return stationary(archive, prefix);
    } else if (archive.has(prefix + "_covariance")) {
      return Noise.correlated(archive.matrix(prefix + "_covariance"));
    }
    double[] sigmas = archive.matrix(prefix + "_sigma").data;
    return sigmas.length == 1 ? Noise.white(sigmas[0]) : Noise.perCoordinate(sigmas);
  }

  private static Noise stationary(ModelArchive archive, String prefix) throws IOException {
    var spectrum =
        new NoiseSpectrum(
            new Grid(Shape.of(archive.integers(prefix + "_frequencies")).dimensions()),
            archive.matrix(prefix + "_directions"),
            Matrices.toArrays(archive.matrix(prefix + "_spectrum")),
            Matrices.toArrays(archive.matrix(prefix + "_lines")));
    double[] scales = archive.matrix(prefix + "_scales").data;
    Arrays.stream(scales).forEach(scale -> Require.positive("a scale of the noise", scale));
    return Contents.NOISE.wrap(new Stationary(spectrum, Strength.CONSTANT, scales));
  }
}
