package io.github.bayesrisk.eval;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.samples.Expect;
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
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Labelled rows of images, one above another, to compare by eye. Values are clipped to [0, 1]; but
 * if the first row is 16-bit pixels, of which a camera seldom uses all, its brightest value is
 * white in every row. A volume is shown as its central slice across depth, height and width, side
 * by side. Of two channels the first is shown, and of more than four their mean.
 */
public final class ImageGrid {
  private static final int DEFAULT_COLUMNS = 8;
  private static final int DEFAULT_VOLUMES = 3;
  private static final int SMALLEST_CELL = 84;
  private static final int GAP = 4;
  private static final int MARGIN = 10;
  private static final String WAY_OUT = "show fewer or smaller images";

  private record Row(String label, Samples images, List<Panel> panels) {}

  private final List<Row> rows;
  private final int maxColumns;

  private ImageGrid(List<Row> rows, int maxColumns) {
    this.rows = rows;
    this.maxColumns = maxColumns;
  }

  /**
   * A grid of one row, which shows the first 8 images or 3 volumes.
   *
   * @throws IllegalArgumentException if the images are plainly on another scale than [0, 1]
   */
  public static ImageGrid of(String label, Samples images) {
    Expect.displayable("the images", images);
    int columns = images.shape().isVolume() ? DEFAULT_VOLUMES : DEFAULT_COLUMNS;
    return new ImageGrid(List.of(), columns).withRow(label, images);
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
    // Samples that were read from a file may lack the meaning that the first row's axes were given.
    Shape first = rows.isEmpty() ? images.shape() : rows.get(0).images().shape();
    Samples shaped =
        images.shape().equals(first.withLayout(Shape.Layout.PLAIN))
            ? images.withShape(first)
            : images;
    var row = new Row(label, shaped, Panel.of(shaped.shape()));
    return new ImageGrid(Stream.concat(rows.stream(), Stream.of(row)).toList(), maxColumns);
  }

  /** The grid with up to this many images in each row. */
  public ImageGrid withColumns(int columns) {
    return new ImageGrid(rows, Require.atLeast("columns", columns, 1));
  }

  /** The picture. Small images are enlarged by a whole factor, without smoothing. */
  public BufferedImage toImage() {
    return Memory.guard(() -> "the " + this, WAY_OUT, this::draw);
  }

  private BufferedImage draw() {
    List<Panel> panels = rows.get(0).panels();
    int tallest = panels.stream().mapToInt(Panel::height).max().orElseThrow();
    int zoom =
        Parallel.parts(
            SMALLEST_CELL,
            Math.max(tallest, panels.stream().mapToInt(Panel::width).max().orElseThrow()));
    int height = zoom * tallest;
    // A wider gap sets one volume's slices apart from the next's.
    int gap = panels.size() == 1 ? 0 : 2 * GAP;
    int width = gap + panels.stream().mapToInt(panel -> zoom * panel.width() + GAP).sum();
    var font = new Font(Font.SANS_SERIF, Font.PLAIN, Math.max(14, height / 12));
    FontMetrics metrics =
        new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics().getFontMetrics(font);
    int left =
        2 * MARGIN
            + rows.stream().mapToInt(row -> metrics.stringWidth(row.label())).max().orElseThrow();
    int pitch = Math.max(height, metrics.getHeight()) + GAP;
    long pictureWidth = left + (long) columns() * width - gap - GAP + MARGIN;
    long pictureHeight = (long) rows.size() * pitch - GAP + 2 * MARGIN;
    Memory.requireArray(
        (double) pictureHeight * pictureWidth, Integer.BYTES, () -> "the picture", WAY_OUT);
    var picture =
        new BufferedImage((int) pictureWidth, (int) pictureHeight, BufferedImage.TYPE_INT_RGB);
    double white = white();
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
      Samples shown = row.images().slice(0, Math.min(maxColumns, row.images().count())).load();
      for (int j = 0; j < shown.count(); j++) {
        for (int k = 0, x = left + j * width;
            k < Math.min(panels.size(), row.panels().size());
            k++) {
          Panel place = panels.get(k);
          BufferedImage image = row.panels().get(k).toImage(shown, j, white);
          pen.drawImage(image, x, top, zoom * place.width(), zoom * place.height(), null);
          x += zoom * place.width() + GAP;
        }
      }
    }
    pen.dispose();
    return picture;
  }

  private double white() {
    Samples first = rows.get(0).images();
    if (first.encoding() != Encoding.PIXELS_16) {
      return 1;
    }
    double brightest =
        IntStream.range(0, Math.min(maxColumns, first.count()))
            .mapToDouble(i -> Vectors.max(first.get(i)))
            .max()
            .orElseThrow();
    return brightest > 0 ? brightest : 1;
  }

  /** Writes the picture as PNG. */
  public void write(Path path) {
    Memory.guard(() -> "the " + this, WAY_OUT, () -> Pictures.write(draw(), path));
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
