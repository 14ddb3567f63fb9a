package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.support.Require;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The header of the IDX files in which MNIST and its relatives come. */
public final class IdxFormat {
  private static final Map<Integer, String> TYPES =
      Map.of(0x08, "u1", 0x09, "i1", 0x0B, "i2", 0x0C, "i4", 0x0D, "f4", 0x0E, "f8");

  private IdxFormat() {}

  public static boolean matches(byte[] start) {
    return start.length >= 4 && start[0] == 0 && start[1] == 0 && TYPES.containsKey((int) start[2]);
  }

  public static ArrayHeader parse(DataInputStream in) throws IOException {
    int magic = in.readInt();
    String code = TYPES.get(magic >>> 8);
    if (code == null) {
      throw new IOException("it is not an IDX file");
    }
    List<Integer> dimensions = new ArrayList<>();
    while (dimensions.size() < (magic & 0xFF)) {
      dimensions.add(Require.atLeast("the length of an axis", in.readInt(), 0));
    }
    return new ArrayHeader(
        code, ByteOrder.BIG_ENDIAN, false, dimensions, Integer.BYTES * (1 + dimensions.size()));
  }
}
