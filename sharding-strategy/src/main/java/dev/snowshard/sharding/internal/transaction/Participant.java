package dev.snowshard.sharding.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One shard's part in a transaction, as the commit sees it. */
public interface Participant {

    String shard();

    Connection connection();

    /** Null for a local transaction. */
    @Nullable
    Branch branch();

    /** Whether it may have changed a row. */
    boolean changed();

    /** Whether it may hold a row lock. */
    boolean locks();

    /** Closes a connection that has failed, and gives the error with the shard's name where it was lost. */
    SQLException discard(SQLException cause);

    /** Notes that there is nothing left to roll back on its connection. */
    void ended();
}
