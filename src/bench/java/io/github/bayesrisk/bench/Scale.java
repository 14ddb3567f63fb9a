package io.github.bayesrisk.bench;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.LowRankMap;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Phantoms;
import io.github.bayesrisk.data.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Problems at the limits of memory. compare.py runs each in a JVM with the heap that it is meant
 * for.
 */
public final class Scale {
  private static final int RANK = 50;
  private static final int SKETCH_RANK = 400;

  private Scale() {}

  public static void main(String[] arguments) throws IOException {
    switch (arguments[0]) {
      case "wide" -> wide();
      case "stream" -> stream();
      case "sketch" -> sketch();
      case "excess" -> excess();
      default -> repeat();
    }
  }

  private static void wide() {
    Samples images = Jobs.read("mosaics224.npy");
    long start = System.nanoTime();
    BayesRisk problem = Jobs.deblurring(Moments.of(images));
    LowRankMap map = problem.optimalMap(RANK);
    double seconds = since(start);
    System.out.printf(
        "%s: fitted in %.1f s; the minimum risk is %.10g, and that of the map %.10g%n",
        images, seconds, problem.minimumRisk(RANK), problem.risk(map));
  }

  private static void stream() {
    Moments.of(Jobs.read("copies1.npy")).count();
    for (String name :
        List.of("copies1.npy", "copies10.npy", "copies46.npy", "copies1.npz", "copies10.npz")) {
      long start = System.nanoTime();
      Moments moments = Moments.of(Jobs.read(name));
      double seconds = since(start);
      System.out.printf(
          "%s: %s in %.2f s; trace %.14g%n",
          name, moments, seconds, CommonOps_DDRM.trace(moments.covariance()));
    }
  }

  private static void sketch() {
    Samples images = Jobs.read("mosaics128.npy");
    long start = System.nanoTime();
    Moments moments = Moments.sketch(images, SKETCH_RANK, 1);
    LowRankMap map = Jobs.deblurring(moments).optimalMap(RANK);
    System.out.printf("%s: rank %d fitted in %.1f s%n", moments, map.rank(), since(start));
  }

  private static void excess() {
    Samples images = Jobs.read("mosaics64.npy");
    BayesRisk exact = Jobs.deblurring(Moments.of(images));
    for (int rank : new int[] {100, 200, SKETCH_RANK}) {
      Moments moments = Moments.sketch(images, rank, 1);
      double excess =
          exact.risk(Jobs.deblurring(moments).optimalMap(RANK)) / exact.minimumRisk(RANK) - 1;
      System.out.printf("rank %d, %s: excess risk %.2g%%%n", rank, moments, 100 * excess);
    }
  }

  /** Large enough that every kernel on the way is native. */
  private static void repeat() throws IOException {
    Samples images = Phantoms.generate(400, 18, 18, 1);
    for (int fit = 1; fit <= 10_000; fit++) {
      LowRankMap map = Jobs.deblurring(Moments.of(images)).optimalMap(10);
      if (map.apply(images).count() > 0 && fit % 2000 == 0) {
        String resident =
            Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS"))
                .findFirst()
                .orElseThrow();
        System.out.println("after " + fit + " fits, " + resident);
      }
    }
  }

  static double since(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
