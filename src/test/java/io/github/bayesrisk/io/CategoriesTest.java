package io.github.bayesrisk.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.bayesrisk.Estimator;
import io.github.bayesrisk.Moments;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.eval.CrossValidation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CategoriesTest {
  private static final TableFormat SITES = TableFormat.auto().withCategories("site");

  @TempDir Path folder;

  private Samples read(String text, TableFormat format) throws IOException {
    return SampleFiles.read(Files.writeString(folder.resolve("table.csv"), text), format);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b\nTrue,0\nFalse,1.0\n",
        "a;b\nTRUE;FALSE\nFALSE;TRUE\n",
        "true,false\nfalse,true\n",
        "true,b\n1,0\n0,1\n"
      })
  void trueAndFalseAreOneAndZero(String text) throws IOException {
    assertThat(read(text, TableFormat.auto()).toMatrix().data).containsExactly(1, 0, 0, 1);
  }

  @Test
  void aTruthValueAmongNumbersIsRefused() {
    assertThatThrownBy(() -> read("a,b\n2.5,1\nTrue,4\n", TableFormat.auto()))
        .hasMessageContaining("line 3, column 1");
    assertThatThrownBy(() -> read("a,b\nTrue,1\n2.5,4\n", TableFormat.auto()))
        .hasMessageContaining("line 3, column 1");
  }

  @Test
  void categoriesBecomeIndicatorsOnRequest() throws IOException {
    String text = "site,x\nsouth,1.5\nnone,2.5\nsouth,\n";
    assertThatThrownBy(() -> read(text, TableFormat.auto())).hasMessageContaining("withCategories");
    Samples table = read(text, SITES.withIncompleteRowsDropped());
    assertThat(table.columnNames()).containsExactly("site=none", "site=south", "x");
    assertThat(table.toMatrix().data).containsExactly(0, 1, 1.5, 1, 0, 2.5);
    assertThat(read(text, SITES.withMissingCellsFilled()).get(2)).startsWith(0, 1);
    assertThat(read("site\nb\na\n", SITES).toMatrix().data).containsExactly(0, 1, 1, 0);
    assertThatThrownBy(() -> read("site,x\na,1.5\nNA,2\n", SITES))
        .hasMessageContaining("line 3, column 1 (site) has no level");
    assertThatThrownBy(() -> read("site,x\na,1.5\nTotal,2\n", SITES))
        .hasMessageContaining("labelled 'Total'");
  }

  @Test
  void aLevelHasOneSpelling() throws IOException {
    assertThat(read("site,x\nZürich,1.5\nZu\u0308rich,2\n", SITES).columnNames())
        .containsExactly("site=Zürich", "x");
    for (String slip : List.of("South", "south.", "ｓｏｕｔｈ")) {
      assertThatThrownBy(() -> read("site,x\nsouth,1.5\n" + slip + ",2\n", SITES))
          .hasMessageContaining("may be one level or two");
    }
  }

  @Test
  void levelsTravelWithASavedModel() throws IOException {
    var text = new StringBuilder("x,site,y\n");
    for (int i = 0; i < 30; i++) {
      double x = Math.sin(i);
      text.append(
          x + "," + List.of("east", "north", "south").get(i % 3) + "," + (x + 10 * (i % 3)) + "\n");
    }
    Samples inputs = read(text.toString(), SITES.withoutColumns("y"));
    Samples targets = read(text.toString(), TableFormat.auto().withColumns("y"));
    ModelFiles.write(CrossValidation.fromPairs(inputs, targets, 1), folder.resolve("model.npz"));
    Estimator model = ModelFiles.read(folder.resolve("model.npz"));
    assertThat(model.apply(read("site,x\nsouth,0.5\n", SITES)).get(0)[0])
        .isCloseTo(20.5, within(1e-3));
    assertThat(
            model.apply(
                    read(
                        "site,x\nsouth,\nsouth,0.5\n",
                        SITES.withMissingCellsFilled(Moments.of(inputs))))
                .get(1)[0])
        .isCloseTo(20.5, within(1e-3));
    assertThatThrownBy(() -> model.apply(read("site,x\nwest,0.5\n", SITES)))
        .hasMessageContainingAll("site=west", "site=east");
    // A measurement that only has such a name is not taken for zero.
    assertThatThrownBy(() -> model.apply(read("site=east,x\n0.25,0.5\n", TableFormat.auto())))
        .hasMessageContaining("no column is named 'site=north'");
  }
}
