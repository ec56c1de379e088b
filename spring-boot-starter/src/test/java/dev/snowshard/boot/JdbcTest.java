package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Running;
import dev.snowshard.testing.Engine;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DuplicateKeyException;

/** The JDBC contract, on a table whose row {@code n} is on shard {@code n % 3}. */
@ParameterizedClass
@EnumSource(Engine.class)
class JdbcTest {
    private static App app;
    private static Running running;

    @org.junit.jupiter.params.Parameter
    Engine engine;

    private Connection connection;
    private Statement statement;

    @BeforeParameterizedClassInvocation
    static void start(Engine engine) {
        app = App.sharded(engine, 3)
                .rule("num", "modulo")
                .rule("file", "broadcast")
                .rule("word", "ring")
                .onEveryShard(
                        "create table num (id int primary key, name varchar(40), note json)",
                        "create table file (id int primary key, bytes blob, text longtext)",
                        "create table word (word varchar(40) %s primary key)"
                                .formatted(engine == Engine.MYSQL ? "collate utf8mb4_bin" : ""),
                        "create table plain (id int auto_increment primary key)",
                        "create view all_nums as select * from num",
                        "create view all_plain as select * from plain");
        running = app.start();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        running.close();
    }

    @BeforeEach
    void connect() throws SQLException {
        connection = running.bean(DataSource.class).getConnection();
        statement = connection.createStatement();
        statement.execute("truncate table num");
        assertThat(statement.executeUpdate("insert into num (id, name) values (0, 'a'), (1, 'b'), (2, 'c'), (3, 'd')"))
                .isEqualTo(4);
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    private static List<Integer> ids() {
        return running.jdbc().queryForList("select id from num order by id", Integer.class);
    }

    @Test
    void aMergedResultShowsOnlyItsOwnColumnsAndHonoursMaxRows() throws SQLException {
        statement.setMaxRows(2);
        try (ResultSet rows = statement.executeQuery("select id as n from num order by name desc limit 9 offset 1")) {
            assertThat(rows.getMetaData().getColumnCount()).isEqualTo(1);
            assertThat(rows.getStatement()).isSameAs(statement);
            assertThat(List.of(rows.next(), rows.getInt("N"), rows.next(), rows.getInt(1), rows.getRow(), rows.next()))
                    .containsExactly(true, 2, true, 1, 2, false);
            assertThatThrownBy(rows::previous).hasMessageContaining("only moves forward");
        }
        assertThat(running.jdbc().queryForMap("select count(*), max(name) as last from num"))
                .containsEntry("count(*)", 4L)
                .containsEntry("last", "d");
    }

    @Test
    void aBatchGivesEachEntryItsOwnCount() throws SQLException {
        assertThat(running.jdbc()
                        .batchUpdate(
                                "update num set name = 'x' where id = ?",
                                Stream.of(2, 9, 0, 1, 7)
                                        .map(id -> new Object[] {id})
                                        .toList()))
                .containsExactly(1, 0, 1, 1, 0);

        statement.addBatch("insert into num (id) values (4), (5)");
        statement.addBatch("update num set name = 'y' where id > 2");
        statement.addBatch("delete from num where id = 4");
        assertThat(statement.executeBatch()).containsExactly(2, 3, 1);
    }

    @Test
    void aRefusedEntryStopsTheWholeBatchBeforeAnyWrite() {
        assertThat(Running.refusal(() -> running.jdbc()
                        .batchUpdate(
                                "insert into num (id) values (?)", List.of(new Object[] {7}, new Object[] {null}))))
                .contains("num.id is null");

        assertThat(ids()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void aStatementThatFailsOnOneShardLeavesNothingOnTheOthers() throws SQLException {
        String clash = "insert into num (id) values (6), (7), (2)";
        assertThatThrownBy(() -> running.jdbc().update(clash)).isInstanceOf(DuplicateKeyException.class);

        connection.setAutoCommit(false);
        assertThatThrownBy(() -> statement.execute(clash)).isInstanceOf(SQLException.class);
        statement.execute("insert into num (id) values (8)");
        connection.commit();
        assertThat(ids()).containsExactly(0, 1, 2, 3, 8);
    }

    @Test
    void aSavepointHoldsOnShardsThatJoinLater() throws SQLException {
        connection.setAutoCommit(false);
        statement.execute("insert into num (id) values (9)");
        Savepoint mark = connection.setSavepoint();
        assertThatThrownBy(() -> statement.execute("insert into num (id) values (6), (7), (2)"))
                .isInstanceOf(SQLException.class);
        connection.rollback(mark);
        statement.execute("insert into num (id) values (10)");
        connection.commit();

        assertThat(ids()).containsExactly(0, 1, 2, 3, 9, 10);
    }

    @Test
    void closingWithoutACommitRollsBack() throws SQLException {
        connection.setAutoCommit(false);
        statement.execute("delete from num");
        connection.close();

        assertThat(ids()).hasSize(4);
    }

    @Test
    void serializableIsRefusedOnASecondShard() throws SQLException {
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        connection.setAutoCommit(false);
        statement.execute("select * from num where id in (0, 3)");

        assertThatThrownBy(() -> statement.execute("select * from num where id = 1"))
                .hasMessageContaining("SERIALIZABLE");
    }

    @Test
    void aStreamReachesEveryCopy() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("insert into file values (1, ?, ?)")) {
            insert.setBinaryStream(1, new ByteArrayInputStream(new byte[] {1, 2, 3}), 2);
            insert.setCharacterStream(2, new StringReader("text"));
            assertThat(insert.executeUpdate()).isEqualTo(1);
        }

        assertThat(app.counts("file where length(bytes) = 2 and text = 'text'")).containsExactly(1L, 1L, 1L);
    }

    @Test
    void twoTransactionsThatLockABroadcastRowMeetOnOneCopy() throws SQLException {
        statement.execute("insert into file (id) values (2)");
        connection.setAutoCommit(false);
        statement.execute("select * from num where id = 1");
        statement.execute("select id from file where id = 2 for update");

        assertThatThrownBy(() -> running.run(entities -> {
                    running.jdbc().queryForList("select * from num where id = 2");
                    running.jdbc().queryForList("select id from file where id = 2 for update nowait");
                }))
                .hasMessageMatching("(?is).*(lock|timeout).*");
    }

    @Test
    void aTextKeyIsFoundAsTheDatabaseComparesIt() {
        running.jdbc().update("insert into word values ('Ann'), ('ann'), ('it''s'), (?), (?)", "😀", "a\\b");

        for (String word : List.of("Ann", "ann", "it's", "😀", "a\\b")) {
            assertThat(running.jdbc().queryForList("select word from word where word = ?", String.class, word))
                    .containsExactly(word);
        }
        assertThat(running.jdbc().queryForList("select word from word where word = 'Ann  '"))
                .hasSize(engine == Engine.MYSQL ? 1 : 0);
        assertThat(running.jdbc().queryForList("select word from word where word in ('😀', 'it''s')"))
                .hasSize(2);
        assertThat(Running.refusal(() -> running.jdbc().update("insert into word values ('Ann ')")))
                .contains("ends in a space");
    }

    @Test
    void whatRunsInsideOneShardUnseenIsRefused() {
        assertThat(Running.refusal(() -> running.jdbc().queryForList("select * from all_nums")))
                .contains("view all_nums uses num");
        assertThat(running.jdbc().queryForList("select * from all_plain where id < 0"))
                .isEmpty();
        for (String sql : List.of(
                "select 1; delete from num",
                engine == Engine.MYSQL ? "select 1 /*! from num */" : "",
                "commit",
                "alter table num add x int",
                "create table copy as select * from num",
                "select * from other.num",
                "selec * from num",
                "select id from num order by note",
                "select " + "(".repeat(50_000) + "id" + ")".repeat(50_000) + " from num")) {
            assertThat(Running.refusal(() -> running.jdbc().execute(sql))).startsWith("Snowshard refused");
        }
    }

    @Test
    void theHomeShardKeepsItsSessionAndItsGeneratedKeys() throws SQLException {
        statement.executeUpdate("insert into plain values (default)", Statement.RETURN_GENERATED_KEYS);
        ResultSet keys = statement.getGeneratedKeys();

        assertThat(keys.next()).isTrue();
        assertThat(app.shard("s0").column(Integer.class, "select id from plain"))
                .containsExactly(keys.getInt(1));
    }

    @Test
    void aMissingParameterIsNamed() throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("select * from num where name = ? and id = ?")) {
            query.setString(1, "a");
            assertThatThrownBy(query::executeQuery).hasMessageContaining("parameter 2");
        }
    }

    @Test
    void readingMetadataLeavesNoSnapshotBehind() throws SQLException {
        connection.setAutoCommit(false);
        statement.execute("select * from num where id = 0");
        statement.close();
        connection.commit();
        connection
                .getMetaData()
                .getColumns(connection.getCatalog(), null, "num", null)
                .close();
        app.shard("s0").execute("insert into num (id) values (30)");
        connection.close();

        assertThat(running.<List<Integer>>get(entities -> ids())).contains(30);
    }
}
