package dev.snowshard.sharding.internal.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.internal.catalog.SlotFilter;
import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.testing.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** Keys of each type, to see that a server finds them in the slots where Java puts them. */
final class RingKeys {
    private static final int SLOTS = 240;
    private static final UUID ID = UUID.fromString("00f1e2d3-c4b5-4697-8879-6a5b4c3d2eff");

    private record Key(String type, String literal, KeyType kind, Object value) {}

    private static final List<Key> KEYS = List.of(
            new Key("int(8) zerofill", "42", KeyType.INTEGER, 42L),
            new Key("bigint unsigned", "9223372036854775807", KeyType.INTEGER, Long.MAX_VALUE),
            new Key("bigint", "-9223372036854775808", KeyType.INTEGER, Long.MIN_VALUE),
            new Key("tinyint", "0", KeyType.INTEGER, 0L),
            new Key("varchar(9) collate utf8mb4_bin", "'É😀 x '", KeyType.TEXT, "É😀 x"),
            new Key("char(9) collate latin1_bin", "'é'", KeyType.TEXT, "é"),
            new Key("varchar(9) collate utf16_bin", "'ж'", KeyType.TEXT, "ж"),
            new Key("varchar(9) collate utf8mb4_bin", "''", KeyType.TEXT, ""),
            new Key("binary(16)", "uuid_to_bin('" + ID + "')", KeyType.UUID, ID));

    private RingKeys() {}

    static void assertFoundInTheirSlots(Database database) throws SQLException {
        try (Connection connection = database.connect()) {
            Dialect dialect = Dialects.of("s0", connection);
            for (Key key : KEYS) {
                var filter = new SlotFilter(dialect, SLOTS, List.of(Strategy.RING.slotOf(key.value(), SLOTS)));
                var column = new SlotColumn("sample", "k", Strategy.RING, key.kind());
                database.execute(
                        "create table sample (k " + key.type() + ", found boolean)",
                        "create trigger sample before insert on sample for each row set new.found = "
                                + filter.on(column, "new.k"),
                        "insert into sample (k) values (null), (" + key.literal() + ")");
                assertThat(database.count("sample where found and " + filter.on(column, "k")))
                        .as("%s", key)
                        .isEqualTo(1);
                Jdbc.execute(connection, "drop table sample");
            }
        }
    }
}
