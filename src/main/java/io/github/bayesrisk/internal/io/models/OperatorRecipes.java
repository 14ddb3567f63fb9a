package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.CoilSampling;
import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Downsampling;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.FourierSampling;
import io.github.bayesrisk.forward.GaussianBlur;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.forward.Inpainting;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.forward.Tomography;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The built-in operators that need no matrix, each as the arguments that make it again. */
final class OperatorRecipes {
  private OperatorRecipes() {}

  /** Adds arrays whose names start with {@code key}, and returns false for any other operator. */
  static boolean add(ModelArchive.Builder archive, String key, ForwardOperator operator) {
    String kind = key + "_kind";
    if (operator instanceof Identity) {
      archive.text(kind, "identity");
    } else if (operator instanceof GaussianBlur blur) {
      archive
          .text(kind, "gaussian_blur")
          .integers(key + "_sizes", blur.sizes())
          .vector(key + "_sigmas", blur.sigmas())
          .text(key + "_padding", blur.padding().name());
    } else if (operator instanceof Convolution convolution) {
      archive.text(kind, "convolution").text(key + "_padding", convolution.padding().name());
      addArray(archive, key + "_kernel", convolution.kernel());
    } else if (operator instanceof Inpainting inpainting) {
      archive.text(kind, "inpainting").integers(key + "_mask_edges", edges(inpainting.mask()));
    } else if (operator instanceof FourierSampling sampling) {
      archive.text(kind, "fourier").integers(key + "_mask_edges", edges(sampling.mask()));
    } else if (operator instanceof Downsampling downsampling) {
      archive
          .text(kind, downsampling.isByArea() ? "downsampling_by_area" : "downsampling")
          .integers(key + "_factors", downsampling.factors());
    } else if (operator instanceof Tomography tomography) {
      archive.text(kind, "tomography").vector(key + "_angles", tomography.angles());
    } else if (operator instanceof CoilSampling coils) {
      addArray(archive.text(kind, "coils"), key + "_mask", coils.mask());
      addArray(archive, key + "_sensitivities", coils.sensitivities());
    } else {
      return false;
    }
    return true;
  }

  static ForwardOperator read(ModelArchive archive, String key, Shape signal, Shape observation)
      throws IOException {
    String kind = archive.text(key + "_kind");
    return switch (kind) {
      case "identity" -> Identity.of(signal);
      case "gaussian_blur" ->
          GaussianBlur.of(
                  signal, archive.integers(key + "_sizes"), archive.matrix(key + "_sigmas").data)
              .withPadding(Padding.valueOf(archive.text(key + "_padding")));
      case "convolution" ->
          Convolution.of(signal, array(archive, key + "_kernel"))
              .withPadding(Padding.valueOf(archive.text(key + "_padding")));
      case "inpainting" -> Inpainting.of(signal, mask(archive, key, signal));
      case "fourier" -> FourierSampling.of(signal, mask(archive, key, signal));
      case "downsampling_by_area" ->
          Downsampling.byArea(signal, archive.integers(key + "_factors"));
      case "downsampling" -> Downsampling.byPicking(signal, archive.integers(key + "_factors"));
      case "tomography" -> Tomography.parallelBeam(signal, archive.matrix(key + "_angles").data);
      case "coils" ->
          observation.equals(signal)
              ? CoilSampling.of(array(archive, key + "_mask"))
              : CoilSampling.of(
                  array(archive, key + "_mask"), array(archive, key + "_sensitivities"));
      default -> throw new IOException("its operator is of the unknown kind '" + kind + "'");
    };
  }

  private static void addArray(ModelArchive.Builder archive, String name, Samples array) {
    archive.vector(name, array.get(0)).shape(name + "_shape", array.shape());
  }

  private static Samples array(ModelArchive archive, String name) throws IOException {
    return Samples.wrap(archive.matrix(name), archive.shape(name + "_shape"));
  }

  /** The positions at which a mask that starts as false changes. */
  private static int[] edges(boolean[] mask) {
    return IntStream.range(0, mask.length).filter(i -> mask[i] != (i > 0 && mask[i - 1])).toArray();
  }

  private static boolean[] mask(ModelArchive archive, String key, Shape signal) throws IOException {
    int[] edges = archive.integers(key + "_mask_edges");
    boolean[] mask = new boolean[signal.size() / signal.channels()];
    for (int i = 0; i < edges.length; i += 2) {
      int end = i + 1 < edges.length ? edges[i + 1] : mask.length;
      if (edges[i] < (i > 0 ? edges[i - 1] : 0) || end <= edges[i] || end > mask.length) {
        throw new IOException("it is damaged: the edges of its operator's mask do not rise");
      }
      Arrays.fill(mask, edges[i], end, true);
    }
    return mask;
  }
}
