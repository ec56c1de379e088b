package dev.snowshard.boot.internal.migration;

import dev.snowshard.sharding.internal.ShardedDataSource;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.jdbc.autoconfigure.ApplicationDataSourceScriptDatabaseInitializer;
import org.springframework.boot.jdbc.init.DataSourceScriptDatabaseInitializer;
import org.springframework.boot.sql.autoconfigure.init.ApplicationScriptDatabaseInitializer;
import org.springframework.boot.sql.autoconfigure.init.SqlInitializationProperties;
import org.springframework.boot.sql.init.DatabaseInitializationSettings;
import org.springframework.core.io.ResourceLoader;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Boot's SQL scripts, with the data scripts held back until rows can be routed. */
public final class ShardScripts extends ApplicationDataSourceScriptDatabaseInitializer {
    private final DataSourceScriptDatabaseInitializer data;

    ShardScripts(DataSource forSchema, DataSource forData, SqlInitializationProperties properties) {
        super(forSchema, schemaSettings(properties, ShardedDataSource.behind(forData) != null));
        DatabaseInitializationSettings settings = ApplicationScriptDatabaseInitializer.getSettings(properties);
        settings.setSchemaLocations(List.of());
        // Another DataSource object, so that it does not join a transaction whose first statement set it off.
        data = new DataSourceScriptDatabaseInitializer(new DelegatingDataSource(forData), settings);
    }

    private static DatabaseInitializationSettings schemaSettings(
            SqlInitializationProperties properties, boolean sharded) {
        DatabaseInitializationSettings settings = ApplicationScriptDatabaseInitializer.getSettings(properties);
        if (sharded) {
            settings.setDataLocations(List.of());
        }
        return settings;
    }

    @Override
    public void setResourceLoader(ResourceLoader loader) {
        super.setResourceLoader(loader);
        data.setResourceLoader(loader);
    }

    public void insertData() {
        data.initializeDatabase();
    }
}
