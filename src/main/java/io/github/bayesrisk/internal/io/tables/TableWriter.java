package io.github.bayesrisk.internal.io.tables;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.SpreadsheetText;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes samples as a table, with every digit, under a header if the columns have names, and beside
 * their row labels.
 */
public final class TableWriter {
  private TableWriter() {}

  public static void write(Samples samples, char separator, Path path) {
    AtomicFile.write(
        path,
        out -> {
          try (CsvWriter csv =
                  CsvWriter.builder()
                      .fieldSeparator(separator)
                      .lineDelimiter(LineDelimiter.LF)
                      .build(out);
              SampleReader reader = samples.reader()) {
            boolean labelled = !samples.rowLabels().isEmpty();
            List<String> names = samples.columnNames();
            if (labelled || !names.isEmpty()) {
              // Labels need a header, and that of pandas for unnamed columns is read back as one.
              Stream<String> header =
                  names.isEmpty()
                      ? IntStream.range(0, samples.shape().size())
                          .mapToObj(j -> samples.rowLabelName().isEmpty() ? "" + j : "'" + j)
                      : names.stream().map(TableWriter::escape);
              csv.writeRecord(
                  after(
                      labelled ? Stream.of(escape(samples.rowLabelName())) : Stream.of(), header));
            }
            for (int i = 0; i < samples.count(); i++) {
              Parallel.stopIfInterrupted();
              csv.writeRecord(
                  after(
                      labelled ? Stream.of(escapeLabel(samples.rowLabels().get(i))) : Stream.of(),
                      Arrays.stream(reader.next(1).get(0)).mapToObj(Double::toString)));
            }
          }
        });
  }

  private static List<String> after(Stream<String> label, Stream<String> cells) {
    return Stream.concat(label, cells).toList();
  }

  private static String escapeLabel(String label) {
    return SpreadsheetText.isFormula(label) ? "'" + label : label;
  }

  static String unescapeLabel(String cell) {
    return cell.startsWith("'") && SpreadsheetText.isFormula(cell) ? cell.substring(1) : cell;
  }

  /** Names that are numbers are marked too, or they would be read back as a sample. */
  private static String escape(String name) {
    return needsMark(name) ? "'" + name : name;
  }

  static String unescape(String cell) {
    return cell.startsWith("'") && needsMark(cell.substring(1)) ? cell.substring(1) : cell;
  }

  private static boolean needsMark(String name) {
    return SpreadsheetText.isFormula(name) || TableNumbers.isNumber(name.strip());
  }
}
