package dev.snowshard.sharding.jdbc;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The warnings of a statement that ran on several shards. Each is read at once, as a commit would clear it. */
final class Warnings {

    private final Queue<SQLWarning> ofShards = new ConcurrentLinkedQueue<>();
    private @Nullable SQLWarning chain;
    private boolean gathered;

    /** Costs a round trip only where the server has reported some. */
    void gather(Statement statement) throws SQLException {
        gathered = true;
        SQLWarning first = statement.getWarnings();
        if (first != null) {
            ofShards.add(first);
        }
    }

    /** @param only the physical statement, to be asked where none were gathered */
    @Nullable
    SQLWarning chained(@Nullable Statement only) throws SQLException {
        if (!gathered) {
            return only == null ? null : only.getWarnings();
        }
        for (SQLWarning next = ofShards.poll(); next != null; next = ofShards.poll()) {
            if (chain == null) {
                chain = next;
            } else {
                chain.setNextWarning(next);
            }
        }
        return chain;
    }

    void clear() {
        gathered = true;
        ofShards.clear();
        chain = null;
    }
}
