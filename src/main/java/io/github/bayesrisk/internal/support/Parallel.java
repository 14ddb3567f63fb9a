package io.github.bayesrisk.internal.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs numbered tasks on the caller's thread and the common pool. */
public final class Parallel {
  /** The most tasks that run at once. */
  public static final int WORKERS = Runtime.getRuntime().availableProcessors();

  private static final ThreadLocal<Integer> ALLOWED = ThreadLocal.withInitial(() -> WORKERS);

  /** Whether the work that runs here should stop. A helper asks the thread that it helps. */
  private static final ThreadLocal<BooleanSupplier> STOPPED =
      ThreadLocal.withInitial(() -> Thread.currentThread()::isInterrupted);

  private Parallel() {}

  /** How many threads work that starts here may use. */
  public static int workers() {
    return ALLOWED.get();
  }

  /** Runs work on at most this many threads, because the other cores have work of their own. */
  public static <T> T onThreads(int threads, Supplier<T> work) {
    int before = workers();
    ALLOWED.set(Math.min(threads, before));
    try {
      return work.get();
    } finally {
      ALLOWED.set(before);
    }
  }

  /** Runs tasks 0 to {@code count - 1}, and rethrows the failure of the lowest that failed. */
  public static void forEach(int count, IntConsumer task) {
    forEachWithWorker(count, () -> task);
  }

  /** The result of each of the tasks 0 to {@code count - 1}. */
  public static <T> List<T> map(int count, IntFunction<T> task) {
    List<T> results = new ArrayList<>(Collections.nCopies(count, null));
    forEach(count, index -> results.set(index, task.apply(index)));
    return List.copyOf(results);
  }

  /** As {@link #forEach}, with one worker for each thread, so that it can keep scratch space. */
  public static void forEachWithWorker(int count, Supplier<IntConsumer> newWorker) {
    stopIfInterrupted();
    if (count == 1) {
      newWorker.get().accept(0);
    } else if (count > 1) {
      new Job(count, newWorker).complete();
    }
  }

  /** Where part {@code index} starts when {@code total} items are cut into even parts. */
  public static int boundary(int total, int parts, int index) {
    return (int) ((long) total * index / parts);
  }

  /** How many parts of at most {@code size} items hold {@code total}. */
  public static int parts(int total, int size) {
    return (int) ((total + (long) size - 1) / size);
  }

  /**
   * Throws {@link CancellationException} if this thread is interrupted, or the one that it helps,
   * and keeps the flag set.
   */
  public static void stopIfInterrupted() {
    if (STOPPED.get().getAsBoolean()) {
      throw new CancellationException("stopped, because the thread was interrupted");
    }
  }

  private static final class Job {
    private final BooleanSupplier callerStopped = STOPPED.get();
    private final AtomicInteger next = new AtomicInteger();
    private final int threads = workers();
    private final int count;
    private final Supplier<IntConsumer> newWorker;
    private volatile boolean interrupted;
    private @Nullable Throwable failure;
    private int failedTask = Integer.MAX_VALUE;

    Job(int count, Supplier<IntConsumer> newWorker) {
      this.count = count;
      this.newWorker = newWorker;
    }

    void complete() {
      ForkJoinTask<?>[] helpers = new ForkJoinTask<?>[Math.min(count, threads) - 1];
      // A task that divides its own work again gets only its part of the threads.
      int share = threads / (helpers.length + 1);
      for (int i = 0; i < helpers.length; i++) {
        helpers[i] = ForkJoinTask.adapt(() -> help(share)).fork();
      }
      onThreads(share, this::work);
      // Tasks may use native memory that the caller frees, so none outlives this call.
      for (int i = helpers.length - 1; i >= 0; i--) {
        if (!helpers[i].tryUnfork()) {
          await(helpers[i]);
        }
      }
      if (failure instanceof Error error) {
        throw error;
      } else if (failure instanceof RuntimeException exception) {
        throw exception;
      }
    }

    /** Waiting clears a thread's interrupt flag, so the helpers must hear of it another way. */
    private void await(ForkJoinTask<?> helper) {
      try {
        helper.get();
      } catch (InterruptedException e) {
        interrupted = true;
        helper.quietlyJoin();
        Thread.currentThread().interrupt();
      } catch (ExecutionException e) {
        fail(count, e.getCause() instanceof Error error ? error : new IllegalStateException(e));
      }
    }

    private void help(int share) {
      BooleanSupplier before = STOPPED.get();
      STOPPED.set(() -> interrupted || callerStopped.getAsBoolean());
      try {
        onThreads(share, this::work);
      } finally {
        STOPPED.set(before);
      }
    }

    /** Takes tasks until none is left. */
    private Job work() {
      int task = next.getAndIncrement();
      if (task >= count) {
        return this;
      }
      try {
        for (IntConsumer worker = newWorker.get(); task < count; task = next.getAndIncrement()) {
          stopIfInterrupted();
          worker.accept(task);
        }
      } catch (RuntimeException | Error e) {
        fail(task, e);
      }
      return this;
    }

    private synchronized void fail(int task, Throwable cause) {
      next.set(count);
      if (task < failedTask) {
        failedTask = task;
        failure = cause;
      }
    }
  }
}
