package io.github.bayesrisk.internal.access;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;

/**
 * Lets the library's other packages at the content of a public type, as saving it requires, without
 * that content becoming part of the API. The type has one field of the content's class, and a
 * constructor that takes it, and both may be private.
 *
 * @param <T> the public type
 * @param <C> its content
 */
public final class Access<T, C> {
  private final Class<C> content;
  private final Field field;
  private final Constructor<T> constructor;

  /** Fails at once if the type is not built as described. */
  public Access(Class<T> type, Class<C> content) {
    this.content = content;
    field =
        Arrays.stream(type.getDeclaredFields())
            .filter(each -> each.getType() == content)
            .findFirst()
            .orElseThrow();
    try {
      constructor = type.getDeclaredConstructor(content);
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type + " cannot be made from its content", e);
    }
    field.setAccessible(true);
    constructor.setAccessible(true);
  }

  /** The content of a value, shared with it. */
  public C open(T value) {
    try {
      return content.cast(field.get(value));
    } catch (IllegalAccessException e) {
      throw new LinkageError(field.toString(), e);
    }
  }

  /** The public value that has this content. It throws whatever the constructor does. */
  public T wrap(C held) {
    try {
      return constructor.newInstance(held);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof RuntimeException refusal) {
        throw refusal;
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new LinkageError(constructor.toString(), e);
    }
  }
}
