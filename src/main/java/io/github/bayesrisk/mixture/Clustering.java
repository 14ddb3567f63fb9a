package io.github.bayesrisk.mixture;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Seeds;
import io.github.bayesrisk.internal.support.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * Sorts samples into clusters by their leading principal components: k-means first, then EM with
 * full covariances and hard assignments. EM is what tells apart clusters that overlap but point
 * different ways.
 */
final class Clustering {
  private static final int MAX_DIMENSIONS = 96;
  private static final int SAMPLES_PER_DIMENSION = 6;
  private static final int MAX_ROUNDS = 12;
  static final int MOST_STEPS = 2 * MAX_ROUNDS;
  private static final int BLOCK = 512;

  /** The mean and covariance of fewer samples give those samples away. */
  private static final int SMALLEST = 3;

  /** A round that moves a smaller share of the samples no longer pays. */
  private static final double SETTLED = 0.01;

  /**
   * Covariances get this share of the mean variance on their diagonal, so that each has a density.
   */
  private static final double FLOOR = 1e-3;

  /**
   * The cost of a cluster for a point z is offset + ‖W·z − centre‖², with W the identity in
   * k-means.
   */
  private record Cluster(@Nullable DMatrixRMaj whitening, DMatrixRMaj centre, double offset) {}

  private final DMatrixRMaj points;
  private final int[] labels;
  private final double level;

  private Clustering(DMatrixRMaj points) {
    this.points = points;
    labels = new int[points.numRows];
    level = Matrices.squaredNorm(points) / points.getNumElements();
  }

  /** The indices in each cluster. */
  static List<int[]> of(Samples samples, Moments moments, int clusters, long seed, Steps steps) {
    int dimensions =
        Math.min(
            samples.shape().size(),
            Math.min(
                MAX_DIMENSIONS, Math.max(2, samples.count() / clusters / SAMPLES_PER_DIMENSION)));
    LowRankMap pca = BayesRisk.autoencoding(moments).affine().optimalMap(dimensions);
    if (pca.rank() == 0 || clusters == 1) {
      return List.of(IntStream.range(0, samples.count()).toArray());
    }

    var clustering =
        new Clustering(
            Matrices.subtractFromRows(pca.encode(samples).toMatrix(), pca.encode(moments.mean())));
    clustering.assign(clustering.chooseSeeds(clusters, seed));
    for (int stage = 0; stage < 2; stage++) {
      Function<int[], Cluster> describe = stage == 0 ? clustering::sphere : clustering::ellipsoid;
      for (int round = 0; round < MAX_ROUNDS; round++) {
        steps.reach((long) stage * MAX_ROUNDS + round);
        if (clustering.assign(clustering.members().stream().map(describe).toList())
            < SETTLED * samples.count()) {
          break;
        }
      }
    }
    steps.reach(MOST_STEPS);
    return clustering.withoutTinyClusters();
  }

  /** Gives the members of each cluster that is too small to the nearest that is not. */
  private List<int[]> withoutTinyClusters() {
    List<int[]> all = members();
    List<int[]> large = all.stream().filter(each -> each.length >= SMALLEST).toList();
    if (large.isEmpty()) {
      return List.of(IntStream.range(0, labels.length).toArray());
    }
    DMatrixRMaj centres =
        Matrices.stack(
            large.stream().map(each -> sphere(each).centre()).toArray(DMatrixRMaj[]::new));
    all.stream()
        .filter(each -> each.length < SMALLEST)
        .flatMapToInt(Arrays::stream)
        .forEach(
            i -> {
              double[] costs = sphereCosts(Matrices.rows(points, i, i + 1), centres).data;
              int nearest =
                  IntStream.range(0, costs.length)
                      .reduce((a, b) -> costs[b] < costs[a] ? b : a)
                      .orElseThrow();
              labels[i] = labels[large.get(nearest)[0]];
            });
    return members();
  }

  /** k-means++: each seed is drawn in proportion to its squared distance from those before. */
  private List<Cluster> chooseSeeds(int count, long seed) {
    SplittableRandom random = Seeds.CLUSTERING.stream(seed, 0);
    double[] lengths = Matrices.rowSquaredNorms(points);
    double[] distances = Vectors.of(labels.length, i -> Double.MAX_VALUE);
    List<Cluster> seeds = new ArrayList<>();
    for (int next = random.nextInt(labels.length); seeds.size() < count; ) {
      DMatrixRMaj centre = Matrices.rows(points, next, next + 1);
      seeds.add(new Cluster(null, centre, 0));
      double[] products = Vectors.multiply(points, centre.data);
      double own = lengths[next];
      Arrays.setAll(
          distances, i -> Math.min(distances[i], Math.max(0, lengths[i] - 2 * products[i] + own)));
      double remaining = random.nextDouble() * Vectors.sum(distances);
      for (next = 0; next < labels.length - 1 && remaining >= distances[next]; next++) {
        remaining -= distances[next];
      }
    }
    return seeds;
  }

  private Cluster sphere(int[] members) {
    double[] centre = new double[points.numCols];
    for (int member : members) {
      for (int j = 0; j < centre.length; j++) {
        centre[j] += points.unsafe_get(member, j);
      }
    }
    Vectors.scale(centre, 1.0 / members.length);
    return new Cluster(null, Matrices.rowView(centre), 0);
  }

  private Cluster ellipsoid(int[] members) {
    int size = points.numCols;
    Moments moments =
        Moments.of(Samples.wrap(Matrices.selectRows(points, members), Shape.of(size)));
    DMatrixRMaj covariance = moments.covariance();
    Matrices.addToDiagonal(covariance, Vectors.of(size, j -> FLOOR * level));
    Gaussian density = Gaussian.of(moments.mean(), Cholesky.of(covariance).factor());
    return new Cluster(
        density.whitening(),
        Dense.multiplyTransB(density.mean(), density.whitening()),
        2 * (density.logScale() - Math.log(members.length)));
  }

  /** Gives each point to its cheapest cluster, and returns how many changed. */
  private int assign(List<Cluster> clusters) {
    DMatrixRMaj centres =
        Matrices.stack(clusters.stream().map(Cluster::centre).toArray(DMatrixRMaj[]::new));
    var moved = new AtomicInteger();
    Parallel.forEach(
        Parallel.parts(labels.length, BLOCK),
        part -> {
          int first = part * BLOCK;
          DMatrixRMaj block = Matrices.rows(points, first, Math.min(labels.length, first + BLOCK));
          DMatrixRMaj costs =
              clusters.get(0).whitening() == null
                  ? sphereCosts(block, centres)
                  : ellipsoidCosts(block, clusters);
          for (int i = 0; i < block.numRows; i++) {
            int best = 0;
            for (int k = 1; k < clusters.size(); k++) {
              best = costs.unsafe_get(k, i) < costs.unsafe_get(best, i) ? k : best;
            }
            if (labels[first + i] != best) {
              labels[first + i] = best;
              moved.incrementAndGet();
            }
          }
        });
    return moved.get();
  }

  /** Less the point's own squared length, which is the same for every cluster. */
  private static DMatrixRMaj sphereCosts(DMatrixRMaj block, DMatrixRMaj centres) {
    double[] lengths = Matrices.rowSquaredNorms(centres);
    DMatrixRMaj costs = Dense.multiplyTransB(centres, block);
    Arrays.setAll(costs.data, at -> lengths[at / block.numRows] - 2 * costs.data[at]);
    return costs;
  }

  private static DMatrixRMaj ellipsoidCosts(DMatrixRMaj block, List<Cluster> clusters) {
    var costs = new DMatrixRMaj(clusters.size(), block.numRows);
    for (int k = 0; k < clusters.size(); k++) {
      Cluster cluster = clusters.get(k);
      DMatrixRMaj white = Dense.multiplyTransB(block, Objects.requireNonNull(cluster.whitening()));
      double[] centre = cluster.centre().data;
      double[] along = Vectors.multiply(white, centre);
      double[] lengths = Matrices.rowSquaredNorms(white);
      double constant = cluster.offset() + Vectors.dot(centre, centre);
      for (int i = 0; i < block.numRows; i++) {
        costs.unsafe_set(k, i, constant + lengths[i] - 2 * along[i]);
      }
    }
    return costs;
  }

  private List<int[]> members() {
    return IntStream.range(0, labels.length)
        .boxed()
        .collect(Collectors.groupingBy(i -> labels[i], TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(members -> members.stream().mapToInt(Integer::intValue).toArray())
        .toList();
  }
}
