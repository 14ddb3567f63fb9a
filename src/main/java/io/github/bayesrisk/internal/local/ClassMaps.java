package io.github.bayesrisk.internal.local;

import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.moments.Examples;
import io.github.bayesrisk.internal.support.Grid;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The optimal map of each class, Γef·Γff⁻¹ for errors e and features f. This is the library's
 * formula for pairs, with no limit on the rank. A class's moments are shrunk toward its family's.
 */
final class ClassMaps {
  /**
   * What is assumed of the maps before the patches are seen.
   *
   * @param shrinkage how many patches' worth of its family's moments a class is given
   * @param seesBrightness whether a correction may change when a constant is added to a channel.
   *     Maps that cannot carry over better to scenes unlike the examples
   */
  record Prior(double shrinkage, boolean seesBrightness) {
    /** What most of these choices agree on. */
    static Prior typical(List<Prior> priors) {
      double logs = priors.stream().mapToDouble(each -> Math.log(each.shrinkage)).sum();
      long seeing = priors.stream().filter(Prior::seesBrightness).count();
      return new Prior(Math.exp(logs / priors.size()), 2 * seeing > priors.size());
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Fit(DMatrixRMaj map, double[] variances) {}

  private static final double LEAST_SHRINKAGE = 100;
  private static final double MOST_SHRINKAGE = 100_000;

  /** So many classes are enough to rank priors by. */
  private static final int TRIAL_CLASSES = 24;

  /** Each patch of shrinkage also brings this ridge, in units of the class's squared error. */
  private static final double RIDGE = 0.3;

  /**
   * Maps see the brightness only if that gains this share of the error, divided by the number of
   * held-out frames. A few frames may have their brightness in common by chance.
   */
  private static final double CLEAR_GAIN = 0.01;

  /** Single patches are scored, but a pixel has the mean of several, which needs less shrinkage. */
  private static final double OVERLAP_RELIEF = 0.1;

  private static final double SYMMETRY_PATCHES = 30_000;

  /** The rounding of a float of about 1, squared. */
  private static final double LEAST_VARIANCE = 1e-14;

  private final Tiling tiling;
  private final Neighbourhood neighbourhood;
  private final Classes classes;
  private final double[][] sums;

  /** The mean moments of each family. */
  private final double[][] families;

  /** From about this many of the frames' patches, each read in one of so many forms. */
  ClassMaps(Tiling tiling, Classes classes, List<Frame> frames, double patches, int forms) {
    this.tiling = tiling;
    this.classes = classes;
    neighbourhood = tiling.neighbourhood;
    sums =
        ClassMoments.of(
            classes, Vectors.naturalOrder(classes.count()), tiling, frames, patches, forms);
    families = new double[classes.families()][sums[0].length];
    double[] all = new double[sums[0].length];
    for (int k = 0; k < sums.length; k++) {
      Vectors.addScaled(families[k / classes.patterns()], 1, sums[k]);
      Vectors.addScaled(all, 1, sums[k]);
    }
    for (double[] family : families) {
      if (ClassMoments.count(family) == 0) {
        Vectors.addScaled(family, 1, all);
      }
      Vectors.scale(family, 1 / ClassMoments.count(family));
    }
  }

  /**
   * The factor by which the held-out error grows if mirrored and transposed patches are learned
   * from too. It is about 1 for a round blur, and more for a shaken one. It takes a single class,
   * to be quick.
   */
  static double asymmetry(Tiling tiling, List<Frame> fitted, List<Frame> heldOut, int forms) {
    var filters = new DMatrixRMaj(tiling.neighbourhood.size(tiling.neighbourhood.pattern()), 2);
    var single = new Classes(filters, 1, new DMatrixRMaj(0, 3));
    int[] only = {0};
    double[][] held = ClassMoments.of(single, only, tiling, heldOut, SYMMETRY_PATCHES, 1);
    var prior = new Prior(LEAST_SHRINKAGE, true);
    double plain =
        new ClassMaps(tiling, single, fitted, SYMMETRY_PATCHES, 1).score(prior, only, held);
    double turned =
        new ClassMaps(tiling, single, fitted, SYMMETRY_PATCHES, forms).score(prior, only, held);
    return plain > 0 ? turned / plain : 1;
  }

  /** The prior whose maps do best on about this many patches of frames that were held out. */
  Prior choose(List<Frame> heldOut, double patches) {
    int[] tried = Examples.evenlySpaced(sums.length, Math.min(sums.length, TRIAL_CLASSES));
    double[][] held = ClassMoments.of(classes, tried, tiling, heldOut, patches, 1);
    var best = new Prior(10 * LEAST_SHRINKAGE, false);
    double least = score(best, tried, held);
    double seeing = score(new Prior(best.shrinkage, true), tried, held);
    if (seeing < (1 - CLEAR_GAIN / heldOut.size()) * least) {
      best = new Prior(best.shrinkage, true);
      least = seeing;
    }
    for (double factor : new double[] {0.3, 1 / 0.3}) {
      Prior start = best;
      for (double shrinkage = factor * best.shrinkage;
          shrinkage > 0.8 * LEAST_SHRINKAGE && shrinkage < MOST_SHRINKAGE;
          shrinkage *= factor) {
        var prior = new Prior(shrinkage, best.seesBrightness);
        double score = score(prior, tried, held);
        if (score >= least) {
          break;
        }
        best = prior;
        least = score;
      }
      if (!best.equals(start)) {
        break;
      }
    }
    return new Prior(best.shrinkage * OVERLAP_RELIEF, best.seesBrightness);
  }

  /** The sum of the classes' root-mean-square errors, each times its count. */
  private double score(Prior prior, int[] tried, double[][] held) {
    DMatrixRMaj minusOne = CommonOps_DDRM.diag(Vectors.of(neighbourhood.outputs(), i -> -1));
    return Parallel.map(
            tried.length,
            i -> {
              DMatrixRMaj residual = Matrices.stack(minusOne, fit(tried[i], prior).map);
              DMatrixRMaj product = Dense.multiply(ClassMoments.matrix(held[i]), residual);
              double error = Math.max(0, Vectors.dot(product.data, residual.data));
              return Math.sqrt(error * ClassMoments.count(held[i]));
            })
        .stream()
        .reduce(0.0, Double::sum);
  }

  /** The maps of all classes. */
  Stage stage(Prior prior) {
    List<Fit> fits = Parallel.map(sums.length, k -> fit(k, prior));
    var weights = new DMatrixRMaj(sums.length, neighbourhood.outputs());
    for (int j = 0; j < weights.numCols; j++) {
      double taper = taper(j / neighbourhood.channels());
      for (int k = 0; k < sums.length; k++) {
        weights.set(k, j, taper / fits.get(k).variances[j]);
      }
    }
    return new Stage(neighbourhood, classes, fits.stream().map(Fit::map).toList(), weights);
  }

  /** A pixel's weight within a patch. A class says most about the middle. */
  private double taper(int pixel) {
    Grid patch = neighbourhood.patch();
    Grid overlap = neighbourhood.overlap();
    double taper = 1;
    for (int axis = 0; axis < patch.axes(); axis++) {
      double sine = Math.sin(Math.PI * (patch.coordinate(pixel, axis) + 0.5) / patch.length(axis));
      taper *= overlap.length(axis) == 1 ? 1 : sine;
    }
    return taper;
  }

  private Fit fit(int k, Prior prior) {
    double[] sum = sums[k].clone();
    Vectors.addScaled(sum, prior.shrinkage, families[k / classes.patterns()]);
    double count = ClassMoments.count(sum);
    DMatrixRMaj moments = ClassMoments.matrix(sum);
    int outputs = neighbourhood.outputs();
    int size = moments.numRows;
    int length = size - outputs;
    double[] squares = Arrays.copyOf(Matrices.diagonal(moments), outputs);
    DMatrixRMaj features = CommonOps_DDRM.extract(moments, outputs, size, outputs, size);
    DMatrixRMaj cross = CommonOps_DDRM.extract(moments, 0, outputs, outputs, size);
    double ridge = RIDGE * prior.shrinkage * Vectors.sum(squares) / (outputs * count);
    Matrices.addToDiagonal(features, Vectors.of(length, i -> ridge));
    if (!prior.seesBrightness) {
      blind(features, 100 * count);
    }
    DMatrixRMaj map = Cholesky.of(features).factor().timesAnyInverse(cross);
    double[] variances =
        Vectors.of(
            outputs,
            j -> {
              double explained = Vectors.dot(map.data, j * length, cross.data, j * length, length);
              return Math.max(LEAST_VARIANCE, (squares[j] - explained) / count);
            });
    // A file holds the maps in single precision, and must give the same answers.
    Arrays.setAll(map.data, i -> (float) map.data[i]);
    return new Fit(Matrices.transpose(map), variances);
  }

  /** Adds the moments of a large random offset of each channel, and of the constant. */
  private void blind(DMatrixRMaj features, double weight) {
    int last = features.numRows - 1;
    int channels = neighbourhood.channels();
    for (int i = 0; i < last; i++) {
      for (int j = i % channels; j < last; j += channels) {
        features.data[i * features.numCols + j] += weight;
      }
    }
    features.add(last, last, weight);
  }
}
