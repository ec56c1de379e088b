package dev.snowshard.sharding.internal.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** Unwraps to itself, or to the driver's object where it stands for just one. */
abstract class JdbcWrapper implements Wrapper {

    @Nullable
    Wrapper wrapped() {
        return null;
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        Wrapper driver = wrapped();
        if (driver == null) {
            throw new SQLException("A sharded JDBC object stands for several shards, and is no " + type.getName());
        }
        return driver.unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        Wrapper driver = wrapped();
        return type.isInstance(this) || (driver != null && driver.isWrapperFor(type));
    }
}
