package io.github.bayesrisk;

import java.io.PrintStream;

/** A one-line bar that is redrawn in place, only when it changes, and erased when it is full. */
final class ConsoleProgress implements Progress {
  private static final int WIDTH = 20;

  private final PrintStream out;
  private String shown = "";

  ConsoleProgress(PrintStream out) {
    this.out = out;
  }

  @Override
  public synchronized void update(String task, long done, long total) {
    int filled = done >= total ? WIDTH : (int) (WIDTH * Math.max(0, done) / total);
    String line =
        filled == WIDTH ? "" : "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + task;
    if (!line.equals(shown)) {
      String eraser = line.length() < shown.length() ? "\r" + " ".repeat(shown.length()) : "";
      out.print(eraser + "\r" + line);
      out.flush();
      shown = line;
    }
  }

  @Override
  public String toString() {
    return "console progress bar";
  }
}
