package io.github.bayesrisk.internal.noise;

/** Independent noise whose variance at a value v is gain·(v − offset) + sigma². */
public record Level(double gain, double sigma, double offset) {
  /** No noise. */
  static final Level NONE = white(0);

  static Level white(double sigma) {
    return new Level(0, sigma, 0);
  }

  /** The standard deviation at a clean value. */
  double at(double value) {
    return Math.hypot(Math.sqrt(gain * Math.max(0, value - offset)), sigma);
  }

  /** The same with white noise added. */
  Level plus(double white) {
    return new Level(gain, Math.hypot(sigma, white), offset);
  }

  /** The same with every standard deviation multiplied by a factor. */
  Level scaled(double factor) {
    return new Level(gain * factor * factor, sigma * factor, offset);
  }
}
