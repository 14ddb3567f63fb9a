package io.github.bayesrisk;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.condition.EnabledIf;

/** Skips a test where PyTorch has no build, as on Linux on Arm. CI allows no skip. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "io.github.bayesrisk.NeedsPyTorch$Platform#hasBinaries",
    disabledReason = "PyTorch has no build for this platform")
public @interface NeedsPyTorch {
  /** The condition, for a test that needs PyTorch in only some of its cases. */
  final class Platform {
    private Platform() {}

    /** Whether the class path has PyTorch's native libraries for this processor and system. */
    public static boolean hasBinaries() {
      String folder = "org/bytedeco/pytorch/" + Loader.getPlatform() + "/";
      return ClassLoader.getSystemResource(folder + System.mapLibraryName("jnitorch")) != null;
    }
  }
}
