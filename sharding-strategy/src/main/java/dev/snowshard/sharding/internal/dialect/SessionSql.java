package dev.snowshard.sharding.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Sets up Snowshard's own connections, and asks their server. */
public interface SessionSql {
    /** The fetch size at which rows are handed over as they arrive. */
    int streamingFetchSize();

    /** An expression for the database's clock, in seconds since 1970. */
    String now();

    /** Stops a session's clock at a time, or with null lets it run again, where it is a {@link Trait#SETTABLE_CLOCK}. */
    default void setClock(Connection connection, @Nullable String time) throws SQLException {}

    default void limitLockWaits(Connection connection, int seconds) throws SQLException {}

    /** H2 checks foreign keys for all of a database's sessions or for none. */
    void checkForeignKeys(Connection connection, boolean on) throws SQLException;

    /** Keeps other starts out of a database, unless the wait runs out. The lock ends with the process. */
    boolean lockStart(Connection connection, String database, int seconds) throws SQLException, InterruptedException;

    void unlockStart(Connection connection, String database) throws SQLException;

    /** Lets go of the start's lock as its connection closes, where closing does not. */
    default void dropStartLock(String database) {}

    /** Sees to it that a crash cannot cost a shard its part of a commit that the others keep, or refuses the start. */
    void ensureCrashSafety(String shard, Connection connection, DataSource direct) throws SQLException;
}
