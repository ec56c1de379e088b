package dev.snowshard.boot.internal.migration;

import dev.snowshard.sharding.internal.ShardedDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.api.executor.MigrationExecutor;
import org.flywaydb.core.internal.info.MigrationInfoImpl;
import org.flywaydb.core.internal.resolver.sql.SqlMigrationExecutor;

/** Checks a whole SQL migration before any of it runs, as MySQL cannot take back what comes before a change of the schema. */
record FlywayRehearsal(DataSource dataSource) implements Callback {

    @Override
    public boolean supports(Event event, Context context) {
        return event == Event.BEFORE_EACH_MIGRATE;
    }

    @Override
    public boolean canHandleInTransaction(Event event, Context context) {
        return true;
    }

    @Override
    public void handle(Event event, Context context) {
        ShardedDataSource source = ShardedDataSource.behind(dataSource);
        MigrationExecutor executor = ((MigrationInfoImpl) context.getMigrationInfo())
                .getResolvedMigration()
                .getExecutor();
        try {
            // A Java migration may have effects of its own.
            if (source != null && executor instanceof SqlMigrationExecutor) {
                source.rehearse(() -> executor.execute(new Target(context)));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String getCallbackName() {
        return "snowshard";
    }

    private record Target(Context context) implements org.flywaydb.core.api.executor.Context {
        @Override
        public Configuration getConfiguration() {
            return context.getConfiguration();
        }

        @Override
        public Connection getConnection() {
            return context.getConnection();
        }
    }
}
