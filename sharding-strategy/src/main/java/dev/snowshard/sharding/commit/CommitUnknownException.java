package dev.snowshard.sharding.commit;

import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;

/**
 * The connection was lost at the commit point, and it is not known whether the transaction committed. It has on all its
 * shards or on none. Look whether its changes are there before repeating it.
 */
public final class CommitUnknownException extends SQLNonTransientConnectionException {
    private static final long serialVersionUID = 1L;

    /** For Snowshard. */
    public CommitUnknownException(String shard, SQLException cause) {
        super(
                "Shard " + shard + " was lost during the commit, so its outcome is not known. The transaction is "
                        + "committed on all its shards or on none: look before repeating it.",
                "08007",
                cause);
    }
}
