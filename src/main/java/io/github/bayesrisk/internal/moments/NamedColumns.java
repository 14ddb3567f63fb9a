package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.samples.Indicators;
import io.github.bayesrisk.internal.support.Names;
import java.util.List;

/** The one rule for where named things meet: by name if both have names, and otherwise in order. */
public final class NamedColumns {
  private NamedColumns() {}

  /** The samples with just these columns, in this order. One that they lack is refused by name. */
  public static Samples align(Samples samples, List<String> names) {
    return Names.differ(names, samples.columnNames())
        ? Indicators.completed(samples, names).columns(names.toArray(String[]::new))
        : samples;
  }
}
