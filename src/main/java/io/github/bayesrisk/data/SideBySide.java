package io.github.bayesrisk.data;

import java.util.List;
import java.util.stream.Stream;

/** Joins each sample of one set with that of another, as they are read. */
final class SideBySide {
  private SideBySide() {}

  static Samples of(Samples left, Samples right) {
    int width = left.shape().size();
    Shape shape = Shape.of(width + right.shape().size());
    Scale.Unit unit = left.unit() == right.unit() ? left.unit() : Scale.Unit.NUMBERS;
    return Samples.streamed(
            left.count(),
            shape,
            Encoding.DOUBLES,
            first ->
                new SampleReader() {
                  private final SampleReader lefts = left.slice(first, left.count()).reader();
                  private final SampleReader rights = right.slice(first, right.count()).reader();

                  @Override
                  public Samples next(int count) {
                    Samples targets = rights.next(count);
                    return lefts
                        .next(count)
                        .map(
                            shape,
                            () ->
                                (index, input, output) -> {
                                  System.arraycopy(input, 0, output, 0, width);
                                  targets.copyTo(index, index + 1, output, width);
                                })
                        .load();
                  }

                  @Override
                  public void close() {
                    try (lefts) {
                      rights.close();
                    }
                  }
                })
        .with(
            Labels.of(unit)
                .withRows(left.labels().rows())
                .withColumnNames(
                    left.columnNames().isEmpty() || right.columnNames().isEmpty()
                        ? List.of()
                        : Stream.concat(left.columnNames().stream(), right.columnNames().stream())
                            .toList())
                .withGroups(left.groups().isEmpty() ? right.groups() : left.groups()));
  }
}
