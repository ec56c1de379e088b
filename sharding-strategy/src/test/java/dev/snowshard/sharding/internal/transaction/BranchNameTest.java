package dev.snowshard.sharding.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.internal.connection.Dialects;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import dev.snowshard.testing.MySqlProcess;
import dev.snowshard.testing.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each instance finds its own cluster's branches by their names, and no others. */
class BranchNameTest {
    private static final Dialect MYSQL = Dialects.MYSQL;

    private final String cluster = UUID.randomUUID().toString();

    private static Branch prepare(Connection connection, Branch branch) throws SQLException {
        branch.start(connection, MYSQL);
        branch.prepare(connection, MYSQL);
        return branch;
    }

    @Test
    void twoSpellingsOfOneDatabaseFindEachOthersBranches() throws SQLException {
        List<String> options = Stream.concat(MySqlServer.OPTIONS.stream(), Stream.of("--lower-case-table-names=1"))
                .toList();
        try (var server = new MySqlProcess(options);
                Connection one = server.createDatabase("Forum").connect();
                Connection other = new Database(server.root().url() + "FORUM", "root", "").connect()) {
            String questions =
                    "select variable_value from performance_schema.session_status where variable_name = 'Questions'";
            long asked = Long.parseLong(Jdbc.text(one, questions));
            Branch branch = Branch.on(one, "s1", cluster + ":new", "s0");
            assertThat(Long.parseLong(Jdbc.text(one, questions)))
                    .as("round trips")
                    .isEqualTo(asked + 1);
            prepare(one, branch);
            Branch ofAnEarlierRelease =
                    prepare(one, new Branch(cluster + ":old", "s1", Integer.toHexString("Forum".hashCode()), "s0"));

            assertThat(Branch.prepared(other, MYSQL, cluster, "s1")).containsExactly(branch);
            assertThat(Branch.prepared(one, MYSQL, cluster, "s1"))
                    .containsExactlyInAnyOrder(branch, ofAnEarlierRelease);
        }
    }

    @Test
    void databasesThatDifferOnlyInCaseKeepTheirBranchesApart() throws SQLException {
        try (Connection one = MySqlServer.shared().createDatabase("Twin").connect();
                Connection other = MySqlServer.shared().createDatabase("twin").connect()) {
            Branch branch = prepare(one, Branch.on(one, "s1", cluster + ":a", "s0"));
            try {
                assertThat(Branch.prepared(one, MYSQL, cluster, "s1")).containsExactly(branch);
                assertThat(Branch.prepared(other, MYSQL, cluster, "s1")).isEmpty();
            } finally {
                branch.settle(one, MYSQL, false);
            }
        }
    }

    @Test
    void transactionIdsShareNothingButTheClusterAndFitXa() throws SQLException {
        try (var recovery = new Recovery(cluster, List.of(), MYSQL);
                Connection connection = Engine.MYSQL.newDatabase().connect()) {
            List<String> ids =
                    Stream.generate(recovery::newTransaction).limit(100).toList();

            assertThat(ids).allMatch(id -> id.length() <= 64);
            assertThat(ids).map(id -> id.substring(0, cluster.length() + 10)).doesNotHaveDuplicates();
            Branch branch = prepare(connection, Branch.on(connection, "s1", ids.getFirst(), "s0"));
            List<Branch> found = Branch.prepared(connection, MYSQL, cluster, "s1");
            branch.settle(connection, MYSQL, false);
            assertThat(found).containsExactly(branch);
        }
    }
}
