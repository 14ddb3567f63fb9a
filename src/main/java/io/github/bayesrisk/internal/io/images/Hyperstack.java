package io.github.bayesrisk.internal.io.images;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * The planes of a stack, by channel, slice and frame. Channels become a last axis. Slices or frames
 * are samples; where there are both, each frame is a volume.
 */
final class Hyperstack {
  private record Place(long channel, long slice, long frame) {}

  private final String letters;
  private final List<Integer> lengths;
  private final Map<Place, Plane> planes = new HashMap<>();

  /** For axes with these letters and lengths, slowest first. Any but C and Z count frames. */
  Hyperstack(String letters, List<Integer> lengths) {
    this.letters = letters;
    this.lengths = lengths;
  }

  /** Places consecutive planes, the first of which has this number in the order of the axes. */
  Hyperstack add(long first, List<Plane> run) throws IOException {
    for (int i = 0; i < run.size(); i++) {
      if (planes.put(placeOf(first + i), run.get(i)) != null) {
        throw new IOException("it is damaged: its description gives two pages one place");
      }
    }
    return this;
  }

  private Place placeOf(long number) {
    long channel = 0;
    long slice = 0;
    long frame = 0;
    long frames = 1;
    long rest = number;
    for (int axis = letters.length() - 1; axis >= 0; rest /= lengths.get(axis--)) {
      long index = rest % lengths.get(axis);
      switch (letters.charAt(axis)) {
        case 'C' -> channel = index;
        case 'Z' -> slice = index;
        default -> {
          frame += index * frames;
          frames *= lengths.get(axis);
        }
      }
    }
    return new Place(channel, slice, frame);
  }

  /** For each sample, its planes by slice and then by channel. */
  List<Plane[][]> samples() throws IOException {
    long[] channels = present(Place::channel);
    long[] slices = present(Place::slice);
    long[] frames = present(Place::frame);
    if ((double) channels.length * slices.length * frames.length != planes.size()) {
      throw new IOException(
          "some of its slices or frames lack a channel, as when an acquisition was stopped");
    }
    List<Plane[][]> samples = new ArrayList<>();
    for (long frame : frames) {
      Plane[][] volume = new Plane[slices.length][];
      Arrays.setAll(
          volume,
          z ->
              Arrays.stream(channels)
                  .mapToObj(channel -> planes.get(new Place(channel, slices[z], frame)))
                  .toArray(Plane[]::new));
      if (frames.length > 1) {
        samples.add(volume);
      } else {
        Arrays.stream(volume).forEach(slice -> samples.add(new Plane[][] {slice}));
      }
    }
    return samples;
  }

  private long[] present(ToLongFunction<Place> axis) {
    return planes.keySet().stream().mapToLong(axis).distinct().sorted().toArray();
  }
}
