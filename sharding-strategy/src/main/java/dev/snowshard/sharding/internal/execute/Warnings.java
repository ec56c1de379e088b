package dev.snowshard.sharding.internal.execute;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The warnings of a statement that ran on several shards. Each is read at once, as a commit would clear it. */
public final class Warnings {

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

    /** All of them in one chain. Where none were gathered, the one physical statement is asked. */
    public @Nullable SQLWarning chained(@Nullable Statement only) throws SQLException {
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

    public void clear() {
        gathered = true;
        ofShards.clear();
        chain = null;
    }
}
