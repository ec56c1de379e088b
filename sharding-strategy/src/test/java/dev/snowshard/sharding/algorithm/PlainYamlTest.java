package dev.snowshard.sharding.algorithm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both algorithms behind ShardingSphere's own YAML, on the dependencies that this module keeps. */
class PlainYamlTest {
    private static final String BOUND_TABLES = """
            rules:
            - !SHARDING
              tables:
                a: { actualDataNodes: "ds${0..1}.a_${0..2}" }
                b: { actualDataNodes: "ds${0..1}.b_${0..2}" }
              bindingTables: [ "a, b" ]
              defaultDatabaseStrategy: { standard: { shardingColumn: k, shardingAlgorithmName: databases } }
              defaultTableStrategy: { standard: { shardingColumn: k, shardingAlgorithmName: tables } }
              shardingAlgorithms:
                databases: { type: SNOWSHARD_RING, props: { weights: { ds0: 1, ds1: 2 } } }
                tables: { type: SNOWSHARD_RING, props: { identify-by: %s } }
            """;

    private Database ds0;
    private Database ds1;
    private DataSource sharded;

    @AfterEach
    void close() throws Exception {
        if (sharded != null) {
            ((AutoCloseable) sharded).close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void moduloFillsUnevenDataNodesBesideBroadcastAndSingleTables(Engine engine) throws Exception {
        createTables(
                engine, "bigint", List.of("t_2", "t_10", "country"), List.of("t_3", "t_4", "t_5", "country", "lone"));
        start("""
                rules:
                - !SHARDING
                  tables:
                    t:
                      actualDataNodes: ds1.t_${3..5}, ds0.t_10, ds0.t_2
                      databaseStrategy: { standard: { shardingColumn: k, shardingAlgorithmName: databases } }
                      tableStrategy: { standard: { shardingColumn: k, shardingAlgorithmName: tables } }
                  shardingAlgorithms:
                    databases: { type: SNOWSHARD_MODULO }
                    tables: { type: snowshard_modulo, props: { divisor: 2 } }
                - !BROADCAST
                  tables: [ country ]
                - !SINGLE
                  tables: [ "*.*" ]
                """);
        for (long key = -6; key < 6; key++) {
            run("insert into t (k) values (?)", key);
        }
        run("insert into country (k) values (1)");
        run("insert into lone (k) values (2)");

        assertThat(keys(ds0, "t_2")).containsExactly(-4L, 0L, 4L);
        assertThat(keys(ds0, "t_10")).containsExactly(-6L, -2L, 2L);
        assertThat(keys(ds1, "t_3")).containsExactly(-5L, 1L);
        assertThat(keys(ds1, "t_4")).containsExactly(-3L, 3L);
        assertThat(keys(ds1, "t_5")).containsExactly(-1L, 5L);
        assertThat(List.of(keys(ds0, "country"), keys(ds1, "country"))).containsOnly(List.of(1L));
        assertThat(keys(ds1, "lone")).containsExactly(2L);
        assertThat(run("select k from t where k between -1 and 2 order by k")).containsExactly("-1", "0", "1", "2");
        assertThat(run("select k from t where k in (-5, '4', 2.0) order by k")).containsExactly("-5", "2", "4");
        assertThat(run("select count(*) from t where k > 0")).containsExactly("5");
        assertThatThrownBy(() -> run("insert into t (k) values (?)", (Object) null))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("cannot route by t.k: the key is null. Give every row a key");
    }

    @ParameterizedTest
    @EnumSource
    void ringFindsAKeyBoundAsAnyTypeInBoundTables(Engine engine) throws Exception {
        startBoundTables(engine, "bigint", "suffix");
        for (long key = -15; key < 15; key++) {
            run("insert into a (k) values (?)", key);
            run("insert into b (k) values (" + key + ")");
            for (Object form : List.of((int) key, BigInteger.valueOf(key), new BigDecimal(key + ".00"), "" + key)) {
                assertThat(run("select a.k from a join b on a.k = b.k where b.k = ?", form))
                        .containsExactly("" + key);
            }
        }

        assertThat(run("select count(*) from a join b on a.k = b.k")).containsExactly("30");
        assertThat(List.of(keys(ds0, "a_0"), keys(ds1, "a_2"))).noneMatch(List::isEmpty);
    }

    @Test
    void ringFindsAUuidByItsText() throws Exception {
        startBoundTables(Engine.H2, "uuid", "suffix");
        for (int i = 0; i < 20; i++) {
            UUID key = UUID.nameUUIDFromBytes(new byte[] {(byte) i});
            run("insert into a (k) values (?)", key);

            assertThat(run("select k from a where k = ?", key.toString().toUpperCase(Locale.ROOT)))
                    .containsExactly(key.toString());
        }
        assertThatThrownBy(() -> run("insert into a (k) values (?)", (Object) new byte[16]))
                .hasMessageContainingAll("the key is a byte[]", "@JdbcTypeCode(SqlTypes.CHAR)");
    }

    @Test
    void tablesOnDifferentRingsCannotBeBound() {
        assertThatThrownBy(() -> startBoundTables(Engine.H2, "bigint", "name"))
                .hasMessageContaining("Invalid binding table configuration");
    }

    @Test
    void aBadPropertyStopsTheStart() {
        assertThatThrownBy(() -> startBoundTables(Engine.H2, "bigint", "sufix"))
                .hasMessageContaining("'identify-by' is 'sufix'. Use one of [name, suffix]");
    }

    @Test
    void theManualsYamlRuns() throws Exception {
        String page = Files.readString(Path.of("../docs/plain-shardingsphere.md"));
        int rules = page.indexOf("rules:");
        ds0 = Engine.H2.newDatabase();
        ds1 = Engine.H2.newDatabase();
        for (Database shard : List.of(ds0, ds1)) {
            IntStream.range(0, 3)
                    .forEach(i ->
                            shard.execute("create table purchase_order_" + i + " (id bigint, customer_id bigint)"));
        }
        start(page.substring(rules, page.indexOf("```", rules)));

        run("insert into purchase_order (id, customer_id) values (?, ?)", 5L, 1L);

        assertThat(ds0.count("purchase_order_2") + ds1.count("purchase_order_2"))
                .isOne();
    }

    private void startBoundTables(Engine engine, String keyType, String identifyBy) throws Exception {
        List<String> tables = List.of("a_0", "a_1", "a_2", "b_0", "b_1", "b_2");
        createTables(engine, keyType, tables, tables);
        start(BOUND_TABLES.replace("%s", identifyBy));
    }

    private void createTables(Engine engine, String keyType, List<String> first, List<String> second) {
        ds0 = engine.newDatabase();
        ds1 = engine.newDatabase();
        first.forEach(table -> ds0.execute("create table " + table + " (k " + keyType + ")"));
        second.forEach(table -> ds1.execute("create table " + table + " (k " + keyType + ")"));
    }

    private void start(String yaml) throws Exception {
        sharded = YamlShardingSphereDataSourceFactory.createDataSource(
                Map.of("ds0", pool(ds0), "ds1", pool(ds1)), yaml.getBytes(UTF_8));
    }

    private static DataSource pool(Database database) {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.username());
        pool.setPassword(database.password());
        pool.setMinimumIdle(0);
        return pool;
    }

    private List<String> run(String sql, Object... values) throws SQLException {
        try (Connection connection = sharded.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            List<String> column = new ArrayList<>();
            if (statement.execute()) {
                ResultSet rows = statement.getResultSet();
                while (rows.next()) {
                    column.add(rows.getString(1));
                }
            }
            return column;
        }
    }

    private static List<Long> keys(Database database, String table) {
        return database.column(Long.class, "select k from " + table + " order by k");
    }
}
