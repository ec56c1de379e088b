package dev.snowshard.boot.internal.entity;

import java.util.Map;
import org.hibernate.cfg.AvailableSettings;

/** Hibernate's settings on a sharded DataSource, wherever the application has not made its own. */
public final class ShardedDefaults {
    private ShardedDefaults() {}

    public static void addTo(Map<String, Object> settings) {
        settings.putIfAbsent(AvailableSettings.STATEMENT_BATCH_SIZE, "1000");
        settings.putIfAbsent(AvailableSettings.ORDER_INSERTS, "true");
        settings.putIfAbsent(AvailableSettings.ORDER_UPDATES, "true");

        settings.putIfAbsent(AvailableSettings.QUERY_MULTI_TABLE_MUTATION_STRATEGY, IdListMutations.class.getName());
        settings.putIfAbsent(AvailableSettings.DIALECT_RESOLVERS, H2WithoutMerge.class.getName());
        settings.putIfAbsent(AvailableSettings.SCHEMA_MANAGEMENT_TOOL, new SchemaOnEveryShard());
    }
}
