package io.github.bayesrisk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;

/**
 * A value that travels by Java's serialisation even if Spark uses Kryo, which cannot read records.
 */
@DefaultSerializer(JavaSerializer.class)
final class Parcel<T extends Serializable> implements Serializable {
  private static final long serialVersionUID = 2;

  private final T value;

  Parcel(T value) {
    this.value = value;
  }

  T open() {
    return value;
  }
}
