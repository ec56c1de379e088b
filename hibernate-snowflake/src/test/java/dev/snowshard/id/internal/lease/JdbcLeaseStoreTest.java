package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdLayout;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;

class JdbcLeaseStoreTest {
    private static final IdLayout DEFAULT = IdLayout.parse(null, null);

    @Test
    void aLaterFormatIsRefused() {
        Database database = Engine.H2.newDatabase();
        firstId(database, DEFAULT);
        database.execute("update snowshard_id_layout set format_version = 2");

        assertThatThrownBy(() -> firstId(database, DEFAULT))
                .isInstanceOf(IdSetupException.class)
                .hasMessageContainingAll("has format 2", "reads format 1", "Upgrade");
    }

    @Test
    void aReadableTableIsNotTrustedWhileTheFirstStartsDdlIsUnderWay() throws SQLException {
        Database database = Engine.H2.newDatabase();
        store(database);
        try (Connection creator = database.connect()) {
            // The lock that H2 holds from a table's first appearance until it has its primary key.
            var session = (SessionLocal) creator.unwrap(JdbcConnection.class).getSession();
            session.getDatabase().lockMeta(session);
            var impatient = new Database(database.url() + ";LOCK_TIMEOUT=50", database.username(), "");
            try {
                assertThatThrownBy(() -> firstId(impatient, DEFAULT)).hasMessageContaining("Timeout trying to lock");
            } finally {
                session.getDatabase().unlockMeta(session);
            }
        }
        assertThat(database.count("snowshard_lease")).isZero();
    }

    @Test
    void aConnectionGoesBackInTheModeItCameIn() throws SQLException {
        try (Connection connection = Engine.H2.newDatabase().connect()) {
            connection.setAutoCommit(false);
            new JdbcLeaseStore(new ConnectionLender(() -> connection, returned -> {})).create();
            assertThat(connection.getAutoCommit()).isFalse();
        }
    }

    @Test
    void aMistakeInTheAccountOrTheUrlIsNotReportedAsAnOutage() {
        Database database = Engine.MYSQL.newDatabase();
        firstId(database, DEFAULT);
        database.execute("create user looker", "grant select on *.* to looker");
        // What MySQL pretends, at random, of an account that does not exist.
        database.execute(
                "create user unplugged",
                "update mysql.user set plugin = 'mysql_native_password' where user = 'unplugged'",
                "flush privileges");

        for (Database wrong : List.of(
                new Database(database.url(), "looker", ""),
                new Database(database.url(), "nobody", "x"),
                new Database(database.url(), "unplugged", "x"),
                new Database(database.url() + "x", database.username(), database.password()))) {
            assertThatThrownBy(() -> firstId(wrong, DEFAULT))
                    .isInstanceOf(IdSetupException.class)
                    .hasMessageContaining("Check the URL's database and the account");
        }
        assertThatThrownBy(() -> firstId(MySqlServer.shared().root(), DEFAULT))
                .hasMessageContaining("names no database");
    }

    private static LeaseStore store(Database database) {
        var store = new JdbcLeaseStore(new ConnectionLender(database::connect, Connection::close));
        store.create();
        return store;
    }

    private static long firstId(Database database, IdLayout layout) {
        try (IdGenerator generator = IdGenerator.leasedFrom(database.dataSource(), layout)) {
            return generator.next();
        }
    }
}
