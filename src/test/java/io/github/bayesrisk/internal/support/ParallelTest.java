package io.github.bayesrisk.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ParallelTest {
  private static final int PATIENCE = 10_000;

  @Test
  void aHelperStopsWhileItsInterruptedCallerWaitsForIt() {
    Thread caller = Thread.currentThread();
    var helping = new AtomicBoolean(Parallel.WORKERS == 1);
    var gaveUp = new AtomicBoolean();
    assertThatThrownBy(
            () ->
                Parallel.forEach(
                    2,
                    task -> {
                      if (caller.equals(Thread.currentThread())) {
                        for (int i = 0; i < PATIENCE && !helping.get(); i++) {
                          pause();
                        }
                        caller.interrupt();
                        Parallel.stopIfInterrupted();
                      }
                      helping.set(true);
                      for (int i = 0; i < PATIENCE; i++) {
                        pause();
                        if (caller.getState() == Thread.State.WAITING) {
                          Parallel.stopIfInterrupted();
                        }
                      }
                      gaveUp.set(true);
                    }))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(gaveUp).isFalse();
  }

  private static void pause() {
    LockSupport.parkNanos(1_000_000);
  }
}
