package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.awt.Color;
import java.awt.Font;
import java.awt.FontMetrics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Labelled rows of images, one above another, to compare by eye. Values are clipped to [0, 1]. */
public final class ImageGrid {
  private static final int DEFAULT_COLUMNS = 8;
  private static final int SMALLEST_CELL = 84;
  private static final int GAP = 4;
  private static final int MARGIN = 10;

  private record Row(String label, Samples images) {}

  private final List<Row> rows;
  private final int maxColumns;

  private ImageGrid(List<Row> rows, int maxColumns) {
    this.rows = rows;
    this.maxColumns = maxColumns;
  }

  /** A grid of one row, which shows the first 8 images. */
  public static ImageGrid of(String label, Samples images) {
    if (images.encoding() != Encoding.BYTES) {
      Scale.requireWhiteIsOne("the images", images);
    }
    return new ImageGrid(List.of(), DEFAULT_COLUMNS).withRow(label, images);
  }

  /**
   * The grid with one more row at the bottom. Its images are scaled to the size of the first row's.
   */
  public ImageGrid withRow(String label, Samples images) {
    if (images.shape().isFlat() || images.count() == 0) {
      throw Require.invalid(
          "row '%s' is %s, but must have images with a height and width: use withShape",
          label, images);
    }
    return new ImageGrid(
        Stream.concat(rows.stream(), Stream.of(new Row(label, images))).toList(), maxColumns);
  }

  /** The grid with up to this many images in each row. */
  public ImageGrid withColumns(int columns) {
    return new ImageGrid(rows, Require.atLeast("columns", columns, 1));
  }

  /** The picture. Small images are enlarged by a whole factor, without smoothing. */
  public BufferedImage toImage() {
    Shape shape = rows.get(0).images().shape();
    int zoom = Parallel.parts(SMALLEST_CELL, Math.max(shape.width(), shape.height()));
    int width = zoom * shape.width();
    int height = zoom * shape.height();
    var font = new Font(Font.SANS_SERIF, Font.PLAIN, Math.max(14, height / 12));
    FontMetrics metrics =
        new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics().getFontMetrics(font);
    int left =
        2 * MARGIN
            + rows.stream().mapToInt(row -> metrics.stringWidth(row.label())).max().orElseThrow();
    int pitch = Math.max(height, metrics.getHeight()) + GAP;
    long pictureWidth = left + (long) columns() * (width + GAP) - GAP + MARGIN;
    long pictureHeight = (long) rows.size() * pitch - GAP + 2 * MARGIN;
    Memory.requireMatrix(pictureHeight, pictureWidth, 1, "show fewer columns");
    var picture =
        new BufferedImage((int) pictureWidth, (int) pictureHeight, BufferedImage.TYPE_INT_RGB);
    Graphics2D pen = picture.createGraphics();
    pen.setBackground(Color.WHITE);
    pen.clearRect(0, 0, picture.getWidth(), picture.getHeight());
    pen.setColor(Color.BLACK);
    pen.setFont(font);
    pen.setRenderingHint(
        RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      int top = MARGIN + i * pitch;
      pen.drawString(
          row.label(), MARGIN, top + (height + metrics.getAscent() - metrics.getDescent()) / 2);
      for (int j = 0; j < Math.min(maxColumns, row.images().count()); j++) {
        pen.drawImage(
            asColour(row.images(), j), left + j * (width + GAP), top, width, height, null);
      }
    }
    pen.dispose();
    return picture;
  }

  /** Writes the picture as PNG. */
  public void write(Path path) {
    Pictures.write(toImage(), path);
  }

  /**
   * Java takes a grey image for linear light and may brighten it when drawing; colour is left
   * alone.
   */
  private static BufferedImage asColour(Samples images, int index) {
    Shape shape = images.shape();
    if (shape.channels() > 2) {
      return images.toImage(index);
    }
    double unit = images.encoding() == Encoding.BYTES ? 255 : 1;
    return images
        .slice(index, index + 1)
        .map(
            Shape.of(shape.height(), shape.width(), 3),
            () ->
                (i, grey, colour) ->
                    Arrays.setAll(colour, at -> grey[at / 3 * shape.channels()] / unit))
        .toImage(0);
  }

  private int columns() {
    return Math.min(
        maxColumns, rows.stream().mapToInt(row -> row.images().count()).max().orElseThrow());
  }

  @Override
  public String toString() {
    return "image grid of "
        + columns()
        + " columns, with the rows "
        + rows.stream().map(Row::label).toList();
  }
}
