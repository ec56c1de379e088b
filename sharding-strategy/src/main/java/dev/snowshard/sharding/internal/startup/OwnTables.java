package dev.snowshard.sharding.internal.startup;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Snowshard's tables, and their creation. */
final class OwnTables {
    private static final List<String> ON_EVERY_SHARD = List.of(
            "snowshard_decision (transaction_id varchar(64) not null primary key, is_committed boolean not null,"
                    + " holder bigint not null)",
            "snowshard_fence (name varchar(16) not null primary key, version bigint not null)",
            "snowshard_pass (id varchar(64) not null primary key, instance varchar(64) not null,"
                    + " version bigint not null, skips_fence boolean not null)",
            "snowshard_shard (id int not null primary key, format_version int not null,"
                    + " cluster_id varchar(36) not null, shard varchar(64) not null, home varchar(64) not null)");
    private static final List<String> AT_HOME = List.of(
            "snowshard_slot (slot int not null primary key, shard varchar(64) not null)",
            "snowshard_table (table_name varchar(128) not null primary key, strategy varchar(16) not null,"
                    + " key_column varchar(128), id_column varchar(128), follows varchar(128))",
            "snowshard_move (id int not null primary key, version bigint not null, phase varchar(16),"
                    + " source_shard varchar(64), target_shard varchar(64), slots text)",
            "snowshard_instance (id varchar(64) not null primary key, process varchar(255) not null,"
                    + " shards text not null, seen bigint not null)");

    private OwnTables() {}

    /** Creates the tables and the fixed rows that are missing. The caller keeps other starts out. */
    static void create(InspectedShard inspected, boolean home) throws SQLException {
        for (String table : Stream.concat(home ? AT_HOME.stream() : Stream.empty(), ON_EVERY_SHARD.stream())
                .toList()) {
            create(inspected, table);
        }
        inspected.schemaChanged();
        if (!inspected.hasRows("snowshard_fence")) {
            Jdbc.update(inspected.connection(), "insert into snowshard_fence values ('map', 0), ('mover', 0)");
        }
        if (home && !inspected.hasRows("snowshard_move")) {
            Jdbc.update(inspected.connection(), "insert into snowshard_move (id, version) values (1, 0)");
        }
    }

    private static void create(InspectedShard inspected, String definition) throws SQLException {
        String table = definition.substring(0, definition.indexOf(' '));
        if (inspected.has(table)) {
            return;
        }
        try {
            Jdbc.update(inspected.connection(), ddl(List.of(definition)));
        } catch (SQLException e) {
            throw new StartRefusedException(
                    "Snowshard could not create its table %s on shard %s: %s."
                            .formatted(table, inspected.name(), e.getMessage()),
                    "Grant the account CREATE, or run this on every shard: %s; and this on the home shard: %s;"
                            .formatted(ddl(ON_EVERY_SHARD), ddl(AT_HOME)),
                    e);
        }
    }

    private static String ddl(List<String> tables) {
        return tables.stream()
                .map(table -> "create table if not exists " + table)
                .collect(joining("; "));
    }
}
