package io.github.bayesrisk.io;

import static io.github.bayesrisk.TestMatrices.gaussian;
import static io.github.bayesrisk.TestMatrices.times;
import static io.github.bayesrisk.TestMatrices.transposed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.BayesRisk;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.TestMatrices;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.Metrics;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.internal.access.Contents;
import io.github.bayesrisk.internal.moments.MissingCells;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MissingCellsTest {
  @TempDir Path folder;

  private Samples read(String text, TableFormat format) throws IOException {
    return SampleFiles.read(Files.writeString(folder.resolve("table.csv"), text), format);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "NA", "nan", "#N/A"})
  void aMissingCellIsRefusedWithTwoWaysOutThatWork(String cell) throws IOException {
    String text = "a,b\n1.5,3\n2.5," + cell + "\n4,8\n0.5,1\n-1,-2\n7,14\n";
    assertThatThrownBy(() -> read(text, TableFormat.auto()))
        .hasMessageContainingAll("line 3", "withIncompleteRowsDropped", "withMissingCellsFilled");
    assertThat(read(text, TableFormat.auto().withIncompleteRowsDropped()).rowLabels())
        .containsExactly("1", "3", "4", "5", "6");
    assertThat(read(text, TableFormat.auto().withMissingCellsFilled()).get(1)[1])
        .isCloseTo(5, within(0.05));
  }

  @Test
  void droppingDifferentRowsFromPairedFilesKeepsThemAligned() throws IOException {
    TableFormat format = TableFormat.auto().withIncompleteRowsDropped();
    Samples inputs = read("a,b\n1.5,\n2.5,1\n3.5,7\n4.5,2\n", format);
    Samples targets = read("y,z\n15,1\n25,1\n35,1\n,1\n", format);
    Samples.Pairs pairs = inputs.pairedWith(targets);
    assertThat(pairs.inputs().column(0)).containsExactly(2.5, 3.5);
    assertThat(pairs.targets().column(0)).containsExactly(25, 35);
    assertThat(BayesRisk.fromPairs(inputs, targets).affine().minimumRisk())
        .isCloseTo(0, within(1e-20));
    Samples unlabelled = read("y,z\n15,1\n25,1\n35,1\n45,1\n", TableFormat.auto());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> inputs.pairedWith(unlabelled))
        .withMessageContaining("same TableFormat");
  }

  @Test
  void givenMomentsFillASingleRowWithItsConditionalMean() throws IOException {
    // The means are 1 and 20, a's variance is 1 and the covariance is 5.
    Samples train =
        Samples.of(TestMatrices.matrix(4, 0, 10, 0, 20, 2, 20, 2, 30))
            .withColumnNames(List.of("a", "b"));
    assertThat(
            read("b,a\n,3.5\n", TableFormat.auto().withMissingCellsFilled(Moments.of(train)))
                .get(0))
        .containsExactly(new double[] {32.5, 3.5}, within(1e-12));
  }

  @Test
  void fillingComesNearTheConditionalMeanUnderTheTrueMoments() {
    DMatrixRMaj loadings = gaussian(3, 20, 1);
    Samples complete = Noise.white(0.5).addTo(Samples.of(times(gaussian(150, 3, 2), loadings)), 3);
    DMatrixRMaj covariance =
        SimpleMatrix.wrap(times(transposed(loadings), loadings))
            .plus(0.25, SimpleMatrix.identity(20))
            .getDDRM();
    DMatrixRMaj fitted = complete.toMatrix();
    double[] draws = gaussian(150, 20, 4).data;
    Arrays.setAll(fitted.data, at -> draws[at] > 1.28 ? Double.NaN : fitted.data[at]);
    DMatrixRMaj ideal = fitted.copy();
    MissingCells.fill(fitted);
    MissingCells.fill(ideal, Contents.MOMENTS.open(Moments.of(new double[20], covariance)));
    // Least squares of a column on 19 others would cost this factor, even with no other cell
    // missing.
    assertThat(Metrics.mse(complete, Samples.of(fitted)).mean())
        .isLessThan((1 + 20.0 / (150 - 21)) * Metrics.mse(complete, Samples.of(ideal)).mean());
  }

  @Test
  void rowLabelsComeFromAnIdColumnOrAnIndexAndStayTextWhenWritten() throws IOException {
    Samples named =
        read("x,lot,y\n1.5,=A1,2\n3,\"b, c\",4\n", TableFormat.auto().withRowLabels("Lot"));
    assertThat(named.columnNames()).containsExactly("x", "y");
    SampleFiles.write(named, folder.resolve("out.csv"));
    assertThat(folder.resolve("out.csv")).hasContent("lot,x,y\n'=A1,1.5,2.0\n\"b, c\",3.0,4.0\n");
    assertThat(
            SampleFiles.read(folder.resolve("out.csv"), TableFormat.auto().withRowLabels("lot"))
                .rowLabels())
        .containsExactly("=A1", "b, c");
    assertThat(read(",x,y\n7,1.5,2\n3,2.5,4\n", TableFormat.auto()).rowLabels())
        .containsExactly("7", "3");
  }
}
