package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.assertClose;
import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.matrix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.bayesrisk.TestData;
import io.github.bayesrisk.data.Samples;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
  private static final DMatrixRMaj VALUES = matrix(3, 1.5, -2, 0.25, 4000, 7, 8.125);

  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("table.csv"), text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5,-2\n0.25,4000\n7,8.125",
        "1.5, -2\r\n\r\n0.25, 4000\r\n,\r\n7, 8.125\r\n",
        "1,5;-2\n0,25;4000\n7;8,125\n",
        "1,5\t-2\n0,25\t4000\n7\t8,125\n",
        "  1,5   -2\n 0,25 4000\n    7 8,125 \n",
        "\"1,5\",-2\n\"0,25\",4000\n7,\"8,125\"\n",
        "\"1.5\", \"-2\"\n\"0.25\" , \"4000\"\n \"7\", \"8.125\"\n",
        "\"1,5\", \"-2\"\n\"0,25\", \"4\u00a0000\"\n\"7\", \"8,125\"\n",
        "1.5,-2\n0.25,\"4,000\"\n7,8.125\n",
        "1.5,−2\n.25,\"4,000.0\"\n+7,8.125D0\n",
        "1.500e+00 -2.000e+00\n2.500e-01 4.000e+03\n7.000e+00 8.125e+00\n",
        "Results of run 7\n\n1.5,-2,\n# a comment with \"one quote\n0.25,4000,\n7,8.125,\n",
      })
  void tablesWithoutAHeader(String text) throws IOException {
    Samples samples = SampleFiles.read(file(text));
    assertClose(samples.toMatrix(), VALUES, 0);
    assertThat(samples.columnNames()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFa,b\r\n1.5,-2\r\n0.25,4000\r\n7,8.125\r\n",
        "sep=;\na;b\n1,5;-2\n0,25;4.000,0\n7;8,125\n",
        "Rain gauges, May 2020\n\"a\",\"b\"\n1.5,-2\n0.25,4000\n7,8.125\n",
        "Export,,\n,,\n,a,b\n,1.5,-2\n,0.25,4000\n,7,8.125\n",
        "Rows,3\n\na,b\n[m],[kg]\n1.5,-2\n0.25,4000\n7,8.125\n",
        "# a b\n1.5 -2\n0.25 4000\n7 8.125\n",
        ",a,b\n0,1.5,-2\n1,0.25,4000\n2,7,8.125\n",
        ",a,b\n2020-01-01,1.5,-2\n2020-01-02,0.25,4000\n2020-01-03,7,8.125\n",
        "\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 0.25 4000\n\"3\" 7 8.125\n",
      })
  void tablesWithAHeader(String text) throws IOException {
    Samples samples = SampleFiles.read(file(text));
    assertClose(samples.toMatrix(), VALUES, 0);
    assertThat(samples.columnNames()).containsExactly("a", "b");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("a,b\n1.5,2\n3,\n", "line 3, column 2 (b) is empty"),
        Arguments.of("1.5,,3\n4,5,6.5\n7,8,9\n", "line 1, column 2 is empty"),
        Arguments.of("a,b\n1.5,2\n\n3,x\n", "line 4, column 2 (b) holds 'x'"),
        Arguments.of("1.5,oops\n3,4\n5,6\n", "line 1, column 2 holds 'oops'"),
        Arguments.of("nan,nan\n3.5,4\n5,6\n", "line 1, column 1 holds 'nan'"),
        Arguments.of("a,b\nx,y\n3.5,4\n5,6\n", "line 2, column 1 (a) holds 'x'"),
        Arguments.of("a,b\n1.5,2\n#N/A,4\n5,6\n", "line 3, column 1 (a) holds '#N/A'"),
        Arguments.of("a\n1.5\n\"\"\n2\n", "line 3, column 1 (a) is empty"),
        Arguments.of("1.5,2\n1e999,2\n", "line 2, column 1 holds '1e999'"),
        Arguments.of("1.5,2\n3,4\n5,6,7\n", "line 3 has 3 columns"),
        Arguments.of("day,a\n2020-01-01,1.5\n2020-01-02,2\n", "withoutColumns(\"day\")"),
        Arguments.of("n,a\n1,0.5\n2,0.7\n3,0.1\n", "column 'n' is ambiguous"),
        Arguments.of("a,when\n0.5,20200131\n0.7,20200229\n", "column 'when' is ambiguous"),
        Arguments.of("Date,a\n43831,0.5\n43862,0.7\n", "column 'Date' is ambiguous"),
        Arguments.of("0,1,2\n0.5,0.7,0.1\n0.3,0.2,0.9\n", "line 1 is ambiguous"),
        Arguments.of("0\n0.5\n0.7\n", "withHeader()"),
        Arguments.of("1990,1991\n0.5,0.7\n", "line 1 is ambiguous"),
        Arguments.of("rain\n1,5\n2,25\n", "one number or two"),
        Arguments.of("1,234\t5\n6,789\t7\n", "decimals or thousands"),
        Arguments.of("1,5;2.345\n3;4\n", "decimal mark is ambiguous"),
        Arguments.of("1.234;5\n12.500;7\n", "decimals or thousands"),
        Arguments.of("1.5,\"2,5\"\n3,4\n", "decimal mark is ambiguous"),
        Arguments.of("a\tb\n1.250\t3\n41\t5\n", "decimals or thousands"),
        Arguments.of("a\tb\n1.5\t\n2.5\t\n", "line 2, column 2 (b) is empty"),
        Arguments.of(
            ",a,b\nx,1.5,2\ny,3,4\nTotal,4.5,6\n", "line 4 is ambiguous: it is labelled 'Total'"),
        Arguments.of("0.1,2\n0.2,7\n0.3,1\n0.7,5\n1.3,15\n", "line 5 is ambiguous: it is the sum"),
        Arguments.of("1,5\n2,05\n", "one number or two"),
        Arguments.of("400,410,420\n0.5,0.7,0.2\n", "line 1 is ambiguous"),
        Arguments.of("Survey, May 2020\n0,1,2\n0.5,0.7,0.2\n", "line 2 is ambiguous"),
        Arguments.of(",a\n0.5,0.7\n0.25,3\n", "column '0' is ambiguous"),
        Arguments.of("a,b\n", "no row of numbers"),
        Arguments.of("", "empty"));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void faultsAndAmbiguitiesAreNamed(String text, String cause) throws IOException {
    Path path = file(text);
    assertThatThrownBy(() -> SampleFiles.read(path))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aFormatSettlesWhatIsAmbiguous() throws IOException {
    TableFormat auto = TableFormat.auto();
    assertThat(SampleFiles.read(file(",a\nx,1.5\nmean,3\n"), auto.withAllRows()).column(0))
        .containsExactly(1.5, 3);
    assertThat(SampleFiles.read(file("0\n0.5\n0.7\n"), auto.withHeader()).toMatrix().data)
        .containsExactly(0.5, 0.7);
    assertThat(SampleFiles.read(file("0\n0.5\n0.7\n"), auto.withoutHeader()).toMatrix().data)
        .containsExactly(0, 0.5, 0.7);
    assertThat(
            SampleFiles.read(file("rain\n1,5\n2,25\n"), auto.withDecimalMark(',')).toMatrix().data)
        .containsExactly(1.5, 2.25);
    assertThat(SampleFiles.read(file("1,234\t5.5\n6,789\t7\n"), auto.withDecimalMark('.')).get(0))
        .containsExactly(1234, 5.5);
    assertThat(
            SampleFiles.read(file("9:9\n4:6\n"), auto.withSeparator(':').withSkippedLines(1))
                .toMatrix()
                .data)
        .containsExactly(4, 6);
    assertThat(SampleFiles.read(file("n,a\n1,0.5\n2,0.7\n3,0.1\n"), auto.withAllColumns()).get(2))
        .containsExactly(3, 0.1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\"1,013.25\",\"12,500\"\n998.5,\"8,400\"\n", "1.013,25;12.500\n998,5;8.400\n"})
  void oneNumberShowsTheDecimalMarkOfTheOthers(String text) throws IOException {
    assertThat(SampleFiles.read(file(text)).toMatrix().data)
        .containsExactly(1013.25, 12_500, 998.5, 8400);
  }

  @Test
  void textInAnotherCharsetIsRefusedUntilThatIsNamed() throws IOException {
    Charset windows = Charset.forName("windows-1252");
    Path path =
        Files.writeString(folder.resolve("a.csv"), "Temp (°C);Size (µm)\n1,5;2\n3;4\n", windows);
    assertThatThrownBy(() -> SampleFiles.read(path))
        .hasMessageContainingAll("UTF-8", "withCharset");
    assertThatThrownBy(() -> SampleFiles.read(path, "Temp (°C)"))
        .hasMessageContaining("withCharset");
    assertThat(SampleFiles.read(path, TableFormat.auto().withCharset(windows)).columnNames())
        .containsExactly("Temp (°C)", "Size (µm)");
  }

  @Test
  void aWideTableKeepsItsWholeHeader() {
    List<String> names = IntStream.range(0, 5000).mapToObj(i -> "gene" + i).toList();
    Samples wide = Samples.of(gaussian(3, 5000, 1)).withColumnNames(names);
    SampleFiles.write(wide, folder.resolve("wide.tsv"));
    Samples read = SampleFiles.read(folder.resolve("wide.tsv"));
    assertThat(read.columnNames()).isEqualTo(names);
    assertClose(read.toMatrix(), wide.toMatrix(), 0);
  }

  @Test
  void columnsAreChosenByName() throws IOException {
    Path path =
        file("date,site,A,b,note\n2020-01-01,Site 12,1.5,2,\n2020-01-02,\"x, y\",3,4,wet\n");
    assertThat(SampleFiles.read(path, "a").toMatrix().data).containsExactly(1.5, 3);
    assertThat(SampleFiles.read(path, TableFormat.auto().withColumns("b", "A")).get(0))
        .containsExactly(2, 1.5);
    assertThat(
            SampleFiles.read(path, TableFormat.auto().withoutColumns("date", "site", "note"))
                .columnNames())
        .containsExactly("A", "b");
    assertThatThrownBy(() -> SampleFiles.read(path, "c"))
        .hasMessageContaining("the names are date, site, A, b, note");
  }

  @Test
  void namesStayTextInASpreadsheetAndReadBack() throws IOException {
    List<String> names = List.of("=SUM(A1)", "@x", "a,\"b\"", "400");
    Path path = folder.resolve("out.csv");
    SampleFiles.write(Samples.of(gaussian(2, 4, 1)).withColumnNames(names), path);
    assertThat(Files.readString(path)).startsWith("'=SUM(A1),'@x,");
    assertThat(SampleFiles.read(path).columnNames()).isEqualTo(names);
  }

  @Test
  void theClimateTablesLoseNoYearAndGainNone() {
    Samples temperatures = SampleFiles.read(TestData.real("climate/X_obs.csv"));
    assertThat(new int[] {temperatures.count(), temperatures.shape().size()})
        .containsExactly(79, 880);
    Path rain = TestData.real("climate/y_avg.csv");
    assertThatThrownBy(() -> SampleFiles.read(rain))
        .hasMessageContainingAll("ambiguous", "withHeader()");
    assertThat(SampleFiles.read(rain, TableFormat.auto().withHeader()).count()).isEqualTo(79);
  }
}
