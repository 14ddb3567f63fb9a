package io.github.bayesrisk.internal.singular;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * Singular vectors of F that have about the same singular value s, and along which a signal is
 * expected to be about equally strong. The observations' mean square along them is near s²v + σ²,
 * where v is the signal's variance and σ² that of the noise.
 */
public final class Band {
  private double count;
  private double octaves;
  private double squares;
  private double seenSquares;
  private double energy;

  /**
   * Adds some coefficients of the observations.
   *
   * @param octave how fine the vector is: 0 for the constant, and 1 more for twice the frequency
   * @param seenSquare s², blurred as the measurement of the energy is
   * @param sumOfSquares that of all these coefficients
   */
  void add(
      double coefficients, double octave, double square, double seenSquare, double sumOfSquares) {
    count += coefficients;
    octaves += coefficients * octave;
    squares += coefficients * square;
    seenSquares += coefficients * seenSquare;
    energy += sumOfSquares;
  }

  double count() {
    return count;
  }

  double octave() {
    return octaves / count;
  }

  double square() {
    return squares / count;
  }

  double seenSquare() {
    return seenSquares / count;
  }

  double meanSquare() {
    return energy / count;
  }

  /** In an image, twice the frequency has four times as many vectors before it. */
  static double octaveOfRank(double rank) {
    return Math.log(rank + 0.5) / Math.log(4);
  }

  /** Groups singular vectors by s², ten bands to a decade. Their rank stands in for frequency. */
  public static List<Band> of(
      double[] squares, double[] energies, int samples, int unreached, double unreachedEnergy) {
    var bySize = new TreeMap<Long, List<Integer>>();
    for (int i = 0; i < squares.length; i++) {
      bySize
          .computeIfAbsent(Math.round(-10 * Math.log10(squares[i])), key -> new ArrayList<>())
          .add(i);
    }
    List<Band> bands = new ArrayList<>();
    int rank = 0;
    for (List<Integer> members : bySize.values()) {
      var band = new Band();
      double octave = octaveOfRank(rank + members.size() / 2.0);
      for (int i : members) {
        band.add(samples, octave, squares[i], squares[i], energies[i]);
      }
      bands.add(band);
      rank += members.size();
    }
    if (unreached > 0) {
      var band = new Band();
      band.add((double) samples * unreached, 0, 0, 0, Math.max(0, unreachedEnergy));
      bands.add(band);
    }
    return bands;
  }
}
