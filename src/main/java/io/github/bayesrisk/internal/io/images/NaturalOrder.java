package io.github.bayesrisk.internal.io.images;

import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Orders names as people do: scan2 before scan10, and letter case last of all. */
final class NaturalOrder {
  private static final Pattern RUN = Pattern.compile("([0-9]+)|[^0-9]+");

  private NaturalOrder() {}

  static int compare(String a, String b) {
    Matcher left = RUN.matcher(a);
    Matcher right = RUN.matcher(b);
    while (true) {
      boolean moreLeft = left.find();
      boolean moreRight = right.find();
      if (!moreLeft || !moreRight) {
        return moreLeft == moreRight ? a.compareTo(b) : Boolean.compare(moreLeft, moreRight);
      }
      int order =
          left.group(1) != null && right.group(1) != null
              ? new BigInteger(left.group()).compareTo(new BigInteger(right.group()))
              : left.group().compareToIgnoreCase(right.group());
      if (order != 0) {
        return order;
      }
    }
  }
}
