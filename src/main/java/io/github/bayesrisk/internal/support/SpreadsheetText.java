package io.github.bayesrisk.internal.support;

import java.util.regex.Pattern;

/** Keeps users' text from being run as a formula when a table is opened in a spreadsheet. */
public final class SpreadsheetText {
  private static final Pattern FORMULA = Pattern.compile("'*+\\s*+[-=+@]");

  private SpreadsheetText() {}

  /** Whether the text needs an apostrophe before it. */
  public static boolean isFormula(String text) {
    return FORMULA.matcher(text).lookingAt();
  }
}
