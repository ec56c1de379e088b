package dev.snowshard.sharding.internal.dialect.h2;

import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.MoveSql;
import dev.snowshard.sharding.internal.placement.KeyType;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The SQL of a move on H2, during which the application waits. */
enum H2Moves implements MoveSql {
    INSTANCE;

    private static final String LITERAL = "snowshard_literal";

    /** H2 has no CRC32, so it needs this function while a move is under way. */
    private static final String POSITION = "snowshard_position";

    @Override
    public boolean online() {
        return false;
    }

    @Override
    public String ringSlot(KeyType type, String value, int slots) {
        String key = type == KeyType.UUID ? "cast(" + value + " as uuid)" : value;
        return POSITION + "(rtrim(cast(" + key + " as varchar))) * " + slots + " / 4294967296";
    }

    @Override
    public String literal(String column, String type, @Nullable String collation) {
        return LITERAL + "(" + column + ")";
    }

    @Override
    public String sha256(String text) {
        return "rawtohex(hash('SHA-256', " + text + "))";
    }

    @Override
    public String identityOverride() {
        return " overriding system value";
    }

    @Override
    public void createFunctions(Connection connection) throws SQLException {
        create(connection, LITERAL, "", "literal");
        create(connection, POSITION, " deterministic", "position");
    }

    // An alias stores its class's name, so one that another release left may lead nowhere.
    private static void create(Connection connection, String alias, String options, String method) throws SQLException {
        String target = H2Functions.class.getName() + "." + method;
        String current =
                "select 1 from information_schema.routines where routine_schema = current_schema and external_name = ?";
        if (Jdbc.text(connection, current, target).isEmpty()) {
            Jdbc.execute(connection, "drop alias if exists " + alias);
            Jdbc.execute(connection, "create alias if not exists %s%s for '%s'".formatted(alias, options, target));
        }
    }

    @Override
    public void dropFunctions(Connection connection) throws SQLException {
        Jdbc.execute(connection, "drop alias if exists " + LITERAL);
        Jdbc.execute(connection, "drop alias if exists " + POSITION);
    }
}
