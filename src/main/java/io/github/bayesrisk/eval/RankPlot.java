package io.github.bayesrisk.eval;

import java.awt.Color;
import java.nio.file.Path;
import java.util.Arrays;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Draws a {@link RankSweep}. */
final class RankPlot {
  /** Okabe and Ito's colours, which stay apart for colour-blind readers. */
  private static final int[] COLOURS = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};

  private RankPlot() {}

  static void write(RankSweep sweep, String title, Path path) {
    XYChart chart =
        new XYChartBuilder()
            .width(800)
            .height(480)
            .title(title)
            .xAxisTitle("rank")
            .yAxisTitle("squared error of a sample")
            .build();
    chart
        .getStyler()
        .setLegendPosition(Styler.LegendPosition.InsideNE)
        .setChartBackgroundColor(Color.WHITE);
    chart.getStyler().setYAxisMin(0.0).setPlotGridLinesColor(new Color(0xE4E4E4));
    double[] ranks = Arrays.stream(sweep.ranks()).asDoubleStream().toArray();
    for (int i = 0; i < sweep.methods().size(); i++) {
      String method = sweep.methods().get(i);
      var colour = new Color(COLOURS[i % COLOURS.length]);
      chart
          .addSeries(method + ", held out", ranks, sweep.heldOutErrors(method))
          .setMarker(SeriesMarkers.CIRCLE)
          .setMarkerColor(colour)
          .setLineStyle(SeriesLines.SOLID)
          .setLineColor(colour);
      chart
          .addSeries(method + ", exact risk", ranks, sweep.risks(method))
          .setMarker(SeriesMarkers.NONE)
          .setLineStyle(SeriesLines.DASH_DASH)
          .setLineColor(colour);
    }
    Pictures.write(BitmapEncoder.getBufferedImage(chart), path);
  }
}
