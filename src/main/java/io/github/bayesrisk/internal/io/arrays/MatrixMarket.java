package io.github.bayesrisk.internal.io.arrays;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ejml.data.DMatrixSparseCSC;
import org.jspecify.annotations.Nullable;

/** Reads the entries of a Matrix Market file. EJML's reader knows neither symmetry nor patterns. */
public final class MatrixMarket {
  private static final Pattern START = Pattern.compile("(?is).{0,3}%%MatrixMarket");
  private static final Pattern BANNER =
      Pattern.compile(
          "(?i)%%MatrixMarket\\s+matrix\\s+(coordinate|array)\\s+(real|double|integer|unsigned-integer|pattern|complex)\\s+(general|symmetric|skew-symmetric|hermitian)");

  private final BufferedReader text;
  private long line = 1;

  private MatrixMarket(BufferedReader text) {
    this.text = text;
  }

  /** Whether a file starts so, with or without a byte-order mark. */
  public static boolean matches(String start) {
    return START.matcher(start).lookingAt();
  }

  /** The matrix, with both halves of a symmetric one. */
  public static DMatrixSparseCSC read(ByteSource source) throws IOException {
    try (var text =
        new BufferedReader(new InputStreamReader(source.open(), StandardCharsets.ISO_8859_1))) {
      Matcher banner = BANNER.matcher(String.valueOf(text.readLine()).toLowerCase(Locale.ROOT));
      if (!banner.find()) {
        throw new IOException("its first line is not that of a Matrix Market matrix");
      } else if (banner.group(2).equals("complex")) {
        throw SparseEntries.complex();
      } else if (banner.group(1).equals("array")) {
        throw new IOException(
            "it holds a dense array; write it from a sparse matrix, or as .npy for"
                + " SampleFiles.read");
      }
      String symmetry = banner.group(3);
      return new MatrixMarket(text)
          .entries(
              banner.group(2).equals("pattern"),
              symmetry.equals("general") ? 0 : symmetry.startsWith("skew") ? -1 : 1);
    }
  }

  /** Each entry off the diagonal also stands, times {@code mirror}, on the other side of it. */
  private DMatrixSparseCSC entries(boolean onlyOnes, int mirror) throws IOException {
    double[] size = numbers(3);
    var entries = new SparseEntries(size[0], size[1]);
    for (long i = 0; i < size[2]; i++) {
      double[] entry = numbers(onlyOnes ? 2 : 3);
      double value = onlyOnes ? 1 : entry[2];
      entries.add(entry[0] - 1, entry[1] - 1, value);
      if (mirror != 0 && entry[0] != entry[1]) {
        entries.add(entry[1] - 1, entry[0] - 1, mirror * value);
      }
    }
    if (nextLine() != null) {
      throw new IOException("line " + line + " is beyond the entries that its header promises");
    }
    return entries.toMatrix();
  }

  private double[] numbers(int count) throws IOException {
    String next = nextLine();
    if (next == null) {
      throw new EOFException();
    }
    var words = new StringTokenizer(next);
    double[] numbers = new double[words.countTokens()];
    try {
      Arrays.setAll(numbers, i -> JavaDoubleParser.parseDouble(words.nextToken()));
    } catch (NumberFormatException e) {
      numbers = new double[0];
    }
    if (numbers.length != count) {
      throw Require.invalid("line %d is '%.40s', but must be %d numbers", line, next, count);
    }
    return numbers;
  }

  /** The next line that is neither blank nor a comment. */
  private @Nullable String nextLine() throws IOException {
    String next;
    do {
      Parallel.stopIfInterrupted();
      line++;
      next = text.readLine();
    } while (next != null && (next.isBlank() || next.stripLeading().startsWith("%")));
    return next;
  }
}
