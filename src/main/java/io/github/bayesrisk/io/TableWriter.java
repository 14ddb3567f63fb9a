package io.github.bayesrisk.io;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.SpreadsheetText;
import java.nio.file.Path;
import java.util.Arrays;

/** Writes samples as a table, with every digit, under a header if the columns have names. */
final class TableWriter {
  private TableWriter() {}

  static void write(Samples samples, char separator, Path path) {
    AtomicFile.write(
        path,
        out -> {
          try (CsvWriter csv =
                  CsvWriter.builder()
                      .fieldSeparator(separator)
                      .lineDelimiter(LineDelimiter.LF)
                      .build(out);
              SampleReader reader = samples.reader()) {
            if (!samples.columnNames().isEmpty()) {
              csv.writeRecord(samples.columnNames().stream().map(TableWriter::escape).toList());
            }
            for (int i = 0; i < samples.count(); i++) {
              Parallel.stopIfInterrupted();
              csv.writeRecord(
                  Arrays.stream(reader.next(1).get(0)).mapToObj(Double::toString).toList());
            }
          }
        });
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
