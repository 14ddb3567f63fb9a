package io.github.bayesrisk.internal.support;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of cells under a header. The first column holds labels, and the others numbers. */
public record TextTable(List<List<String>> rows) {
  private static final Pattern MARKDOWN = Pattern.compile("[\\\\`*_\\[\\]<>|&~$]");

  /** In aligned columns. */
  public String toText() {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(j -> rows.stream().mapToInt(row -> row.get(j).length()).max().orElseThrow())
            .toArray();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(
                        j ->
                            String.format(
                                j == 0
                                    ? "%-" + Math.max(1, widths[j]) + "s"
                                    : "%" + Math.max(1, widths[j]) + "s",
                                oneLine(row.get(j))))
                    .collect(Collectors.joining("   ")))
        .collect(Collectors.joining("\n"));
  }

  /** With whatever Markdown would act on escaped. */
  public String toMarkdown() {
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      lines.add(
          row.stream()
              .map(cell -> MARKDOWN.matcher(oneLine(cell)).replaceAll("\\\\$0"))
              .collect(Collectors.joining(" | ", "| ", " |")));
    }
    lines.add(1, "|---|" + "--:|".repeat(rows.get(0).size() - 1));
    return String.join("\n", lines);
  }

  /** With labels that a spreadsheet would run marked as text. */
  public String toCsv() {
    var text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(text)) {
      for (List<String> row : rows) {
        int labels = row.equals(rows.get(0)) ? row.size() : 1;
        csv.writeRecord(
            IntStream.range(0, row.size())
                .mapToObj(
                    j ->
                        j < labels && SpreadsheetText.isFormula(row.get(j))
                            ? "'" + row.get(j)
                            : row.get(j))
                .toList());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static String oneLine(String cell) {
    return cell.replaceAll("\\R", " ");
  }
}
