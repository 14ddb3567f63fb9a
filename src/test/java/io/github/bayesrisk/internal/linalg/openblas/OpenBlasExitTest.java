package io.github.bayesrisk.internal.linalg.openblas;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bayesrisk.ChildJvm;
import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class OpenBlasExitTest {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void sigtermWaitsForTheCallThatIsRunning() throws Exception {
    Process process = ChildJvm.start(List.of(), jar -> true, LongCall.class);
    try {
      BufferedReader output = process.inputReader(StandardCharsets.UTF_8);
      assertThat(output.readLine()).isEqualTo("started");
      process.toHandle().destroy();
      assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
      assertThat(output.lines()).containsExactlyInAnyOrder("call ended", "hook ended");
    } finally {
      process.destroyForcibly();
    }
  }

  /** It also has a hook of its own that needs the gate, as one that saves a model may. */
  static final class LongCall {
    public static void main(String[] arguments) {
      OpenBlas.load();
      var stopping = new Semaphore(0);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    stopping.release();
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                    OpenBlas.run(() -> System.out.println("hook ended"));
                  }));
      OpenBlas.run(
          () -> {
            System.out.println("started");
            stopping.acquireUninterruptibly();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            System.out.println("call ended");
          });
    }
  }
}
