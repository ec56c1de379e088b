package dev.snowshard.boot.internal.startup;

import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Finds the one database behind a DataSource that may route by tenant, so that all processes lease from the same. */
public final class DefaultTarget {
    private DefaultTarget() {}

    /** The DataSource itself unless it routes, and null if it routes with no default. */
    public static @Nullable DataSource of(DataSource dataSource) {
        try {
            if (!dataSource.isWrapperFor(AbstractRoutingDataSource.class)) {
                return dataSource;
            }
            DataSource target =
                    dataSource.unwrap(AbstractRoutingDataSource.class).getResolvedDefaultDataSource();
            return target == null ? null : of(target);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
