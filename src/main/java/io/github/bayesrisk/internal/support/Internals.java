package io.github.bayesrisk.internal.support;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Lets the library's other packages see what a public type holds, as saving it requires, without
 * that content becoming part of the API. The type registers itself in its static initialiser.
 */
public final class Internals {
  private record Access(
      Class<?> content, Function<Object, Object> open, Function<Object, Object> wrap) {}

  private static final Map<Class<?>, Access> TYPES = new ConcurrentHashMap<>();

  private Internals() {}

  /** States how to get from a type to its content, and back. */
  public static <T, C> void register(
      Class<T> type, Class<C> content, Function<T, C> open, Function<C, T> wrap) {
    TYPES.put(
        type,
        new Access(
            content,
            value -> open.apply(type.cast(value)),
            held -> wrap.apply(content.cast(held))));
  }

  /** States how to get from a type to a content that it cannot be made from. */
  public static <T, C> void register(Class<T> type, Class<C> content, Function<T, C> open) {
    register(
        type,
        content,
        open,
        held -> {
          throw new UnsupportedOperationException(type + " cannot be made from its content");
        });
  }

  /** Whether the value's type has registered with this content. */
  public static boolean canOpen(Object value, Class<?> content) {
    Access access = TYPES.get(value.getClass());
    return access != null && access.content() == content;
  }

  /** The content of a value, shared with it. */
  public static <C> C open(Object value, Class<C> content) {
    return content.cast(access(value.getClass()).open().apply(value));
  }

  /** The value of a public type that has this content. */
  public static <T> T wrap(Object content, Class<T> type) {
    try {
      MethodHandles.publicLookup().ensureInitialized(type);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(type + " must be public", e);
    }
    return type.cast(access(type).wrap().apply(content));
  }

  private static Access access(Class<?> type) {
    return Objects.requireNonNull(TYPES.get(type), type::getName);
  }
}
