package dev.snowshard.id.internal.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdSetupException;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.OtherServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract, on every store. Each database's session is in a zone that is neither UTC nor the JVM's. */
class LeaseStoresTest {

    abstract static class OnDatabase extends LeaseStoreContract {
        abstract Database newDatabase();

        abstract String timeZone();

        /** Makes the account clerk, which can use tables but not create them. */
        abstract String[] clerk();

        @Override
        Supplier<LeaseStore> newPlace() {
            Database database = newDatabase();
            return () -> store(database);
        }

        @Test
        void anAccountThatCannotCreateTablesIsGivenTheDdlAndThenNeedsNoMore() {
            Database admin = newDatabase();
            admin.execute(clerk());
            LeaseStore store = store(new Database(admin.url().split(";", -1)[0], "clerk", "hush"));

            assertThatExceptionOfType(IdSetupException.class)
                    .isThrownBy(() -> firstId(store, DEFAULT))
                    .withMessageMatching("(?s).*(denied|Not enough rights).*")
                    .withMessageNotContaining("hush")
                    .satisfies(e -> admin.execute(
                            e.fix().substring(e.fix().indexOf("create table")).split(";")));
            assertThat(firstId(store, DEFAULT)).isPositive();
        }

        private LeaseStore store(Database database) {
            return new JdbcLeaseStore(new ConnectionLender(
                    () -> {
                        Connection connection = database.connect();
                        try (var statement = connection.createStatement()) {
                            statement.execute(timeZone());
                        }
                        return connection;
                    },
                    Connection::close));
        }
    }

    @Nested
    class OnH2 extends OnDatabase {
        @Override
        Database newDatabase() {
            return Engine.H2.newDatabase();
        }

        @Override
        String timeZone() {
            return "set time zone '-07:00'";
        }

        @Override
        String[] clerk() {
            return new String[] {
                "create user clerk password 'hush'", "grant select, insert, update on schema public to clerk"
            };
        }
    }

    @Nested
    class OnMySql extends OnDatabase {
        @Override
        Database newDatabase() {
            return Engine.MYSQL.newDatabase();
        }

        @Override
        String timeZone() {
            return "set time_zone = '-07:00'";
        }

        @Override
        String[] clerk() {
            return new String[] {"create user clerk identified by 'hush'", "grant select, insert, update on * to clerk"
            };
        }
    }

    @Nested
    class OnMariaDb extends OnMySql {
        @Override
        Database newDatabase() {
            return OtherServer.MARIADB.newDatabase();
        }
    }

    @Nested
    class OnPostgreSql extends OnDatabase {
        @Override
        Database newDatabase() {
            return OtherServer.POSTGRESQL.newDatabase();
        }

        @Override
        String timeZone() {
            return "set time zone 'America/Phoenix'";
        }

        @Override
        String[] clerk() {
            return new String[] {
                "create user clerk password 'hush'",
                "revoke create on schema public from public",
                "alter default privileges grant select, insert, update on tables to clerk"
            };
        }
    }

    @Nested
    class InTheSimulationsMemory extends LeaseStoreContract {
        @Override
        Supplier<LeaseStore> newPlace() {
            var store = new MemoryLeaseStore();
            return () -> store;
        }
    }

    @Nested
    class InLockFiles extends LeaseStoreContract {
        @TempDir
        Path folder;

        @Override
        Supplier<LeaseStore> newPlace() {
            Path directory = folder.resolve(UUID.randomUUID().toString());
            return () -> new FileLeaseStore(directory);
        }

        @Test
        void aDamagedFileIsRefusedAndOtherFilesAreIgnored() throws IOException {
            Files.writeString(folder.resolve("notes.txt"), "hello");
            assertThat(firstId(new FileLeaseStore(folder), DEFAULT)).isPositive();
            Files.writeString(folder.resolve("node-0.lease"), "hello");

            assertThatThrownBy(() -> firstId(new FileLeaseStore(folder), DEFAULT))
                    .hasMessageContainingAll("node-0.lease is damaged", "delete the file");
        }

        @Test
        void aPathThatCannotBeADirectoryIsRefused() throws IOException {
            Path file = Files.createFile(folder.resolve("file"));

            assertThatThrownBy(() -> firstId(new FileLeaseStore(file), DEFAULT))
                    .hasMessageContainingAll(file + " cannot be written", "Set snowshard.id.lock-directory");
            assertThatThrownBy(() -> IdGenerator.leasedFrom(Path.of("~/ids"), DEFAULT))
                    .hasMessageContainingAll("'~/ids'", "Write the full path");
        }
    }
}
