package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import java.util.List;

/**
 * Where generators record their leases: a few conditional writes, each committed before it returns. The protocol is
 * in {@link Lease}. Times are milliseconds since 1970. A call that throws may or may not have taken effect.
 */
interface LeaseStore {
    /** The token of a node that its holder gave back. */
    String FREE = "";

    /** No id of this node is stamped later than {@code reservedUntil}. */
    record Row(int node, String token, String holder, long reservedUntil) {
        boolean isFree() {
            return token.equals(FREE);
        }
    }

    /** What messages call this store. */
    String name();

    /** Makes the store if it is missing. */
    void create();

    /** The clock that all users of this store share. */
    long now();

    /** Returns the stored layout, which is the given one if there was none. */
    IdLayout storeIfAbsent(IdLayout layout);

    /** Every node that was ever leased, by number. */
    List<Row> rows();

    /** False if the node has a row. */
    boolean insert(Row row);

    /** False if the node's token or time is no longer as seen. */
    boolean replace(Row seen, Row row);

    /** False unless the node has this token and an earlier time, so a write that arrives late shortens nothing. */
    boolean extend(int node, String token, long until);

    /** Frees the node and lowers its time, if it has this token. */
    void release(int node, String token, long lastUsed);
}
