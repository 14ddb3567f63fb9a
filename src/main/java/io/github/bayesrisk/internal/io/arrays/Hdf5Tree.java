package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.internal.io.Failures;
import io.jhdf.AttributeImpl;
import io.jhdf.Constants;
import io.jhdf.FractalHeap;
import io.jhdf.GroupSymbolTableNode;
import io.jhdf.HdfFile;
import io.jhdf.LocalHeap;
import io.jhdf.ObjectHeader;
import io.jhdf.SymbolTableEntry;
import io.jhdf.Utils;
import io.jhdf.api.Dataset;
import io.jhdf.btree.BTreeV1;
import io.jhdf.btree.BTreeV2;
import io.jhdf.btree.record.LinkNameForIndexedGroupRecord;
import io.jhdf.dataset.DatasetLoader;
import io.jhdf.exceptions.HdfException;
import io.jhdf.object.message.AttributeMessage;
import io.jhdf.object.message.DataSpaceMessage;
import io.jhdf.object.message.LinkInfoMessage;
import io.jhdf.object.message.LinkMessage;
import io.jhdf.object.message.SymbolTableMessage;
import io.jhdf.storage.HdfBackingStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names in an HDF5 file, and what each leads to. jHDF's own groups fail as a whole if they
 * cannot read one member, resolve a relative link from the root, and follow links into other files.
 */
final class Hdf5Tree {
  /** Where a name in a group leads. */
  sealed interface Link {}

  /** To the group or dataset at this address. */
  record Hard(long address) implements Link {}

  private record Soft(String path) implements Link {}

  private record External(String file) implements Link {}

  /** HDF5's own limit, which ends a circle of links. */
  private static final int MAX_SOFT_LINKS = 16;

  /** The cache type by which an old group marks a soft link. */
  private static final int SOFT_ENTRY = 2;

  private final HdfFile file;
  private final HdfBackingStorage storage;

  Hdf5Tree(FileChannel channel) {
    file = new HdfFile(channel);
    storage = file.getHdfBackingStorage();
  }

  ObjectHeader root() {
    return ObjectHeader.readObjectHeader(storage, file.getAddress());
  }

  /** The group or dataset at an address, or a refusal of one that jHDF cannot read. */
  ObjectHeader header(long address, String name) throws IOException {
    try {
      return ObjectHeader.readObjectHeader(storage, address);
    } catch (HdfException e) {
      String cause = Failures.rootCause(e).toString();
      throw new IOException(
          cause.contains("Virtual")
              ? "'"
                  + name
                  + "' is a virtual dataset, whose values lie in other datasets; read those, or"
                  + " export it as .npy"
              : "'"
                  + name
                  + "' is damaged, or has a form that is not supported, such as booleans or"
                  + " compression in the format of HDF5 2 ("
                  + cause
                  + "); save it without libver='latest', or export it as .npy");
    }
  }

  /** The dataset that has this header, or null for anything else. */
  @Nullable Dataset dataset(ObjectHeader header, String name) {
    return header.hasMessageOfType(DataSpaceMessage.class)
        ? DatasetLoader.createDataset(storage, header, name, file)
        : null;
  }

  /** What a path leads to, through any soft links, or null if nothing. */
  @Nullable ObjectHeader find(String path) throws IOException {
    Deque<String> parts = new ArrayDeque<>(partsOf(path));
    ObjectHeader at = root();
    for (int followed = 0; !parts.isEmpty(); ) {
      Link link = links(at).get(parts.removeFirst());
      if (link instanceof Hard hard) {
        at = header(hard.address, path);
      } else if (link instanceof Soft soft && followed++ < MAX_SOFT_LINKS) {
        at = soft.path.startsWith("/") ? root() : at;
        parts =
            new ArrayDeque<>(Stream.concat(partsOf(soft.path).stream(), parts.stream()).toList());
      } else if (link instanceof External other) {
        throw new IOException("'" + path + "' is a link to " + other.file + "; read that file");
      } else {
        return null;
      }
    }
    return at;
  }

  private static List<String> partsOf(String path) {
    return Arrays.stream(path.split("/", -1))
        .filter(part -> !part.isEmpty() && !part.equals("."))
        .toList();
  }

  /** The members of a group by name; none for anything else. */
  Map<String, Link> links(ObjectHeader group) {
    Map<String, Link> links = new LinkedHashMap<>();
    group.getMessagesOfType(SymbolTableMessage.class).forEach(table -> addOld(table, links));
    group.getMessagesOfType(LinkMessage.class).forEach(link -> add(link, links));
    for (LinkInfoMessage many : group.getMessagesOfType(LinkInfoMessage.class)) {
      if (many.getBTreeNameIndexAddress() != Constants.UNDEFINED_ADDRESS) {
        var heap = new FractalHeap(storage, many.getFractalHeapAddress());
        new BTreeV2<LinkNameForIndexedGroupRecord>(storage, many.getBTreeNameIndexAddress())
            .getRecords()
            .forEach(
                name ->
                    add(
                        LinkMessage.fromBuffer(heap.getId(name.getId()), storage.getSuperblock()),
                        links));
      }
    }
    return links;
  }

  private static void add(LinkMessage link, Map<String, Link> links) {
    links.put(
        link.getLinkName(),
        switch (link.getLinkType()) {
          case HARD -> new Hard(link.getHardLinkAddress());
          case SOFT -> new Soft(link.getSoftLink());
          case EXTERNAL -> new External(link.getExternalFile() + ":" + link.getExternalPath());
        });
  }

  private void addOld(SymbolTableMessage table, Map<String, Link> links) {
    ByteBuffer text = new LocalHeap(storage, table.getLocalHeapAddress()).getDataBuffer();
    for (long node :
        BTreeV1.createGroupBTree(storage, table.getBTreeAddress()).getChildAddresses()) {
      for (SymbolTableEntry entry :
          new GroupSymbolTableNode(storage, node).getSymbolTableEntries()) {
        links.put(
            Utils.readUntilNull(text.position(entry.getLinkNameOffset())),
            entry.getCacheType() == SOFT_ENTRY
                ? new Soft(Utils.readUntilNull(text.position(entry.getLinkValueOffset())))
                : new Hard(entry.getObjectHeaderAddress()));
      }
    }
  }

  /** The value of one of a group's few attributes, or null. */
  @Nullable Object attribute(ObjectHeader group, String name) {
    return group.getMessagesOfType(AttributeMessage.class).stream()
        .filter(attribute -> attribute.getName().equals(name))
        .findAny()
        .map(attribute -> new AttributeImpl(storage, file, attribute).getData())
        .orElse(null);
  }
}
