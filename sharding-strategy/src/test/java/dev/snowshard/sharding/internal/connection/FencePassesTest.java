package dev.snowshard.sharding.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.Intercept;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.mysql.PassTable;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.startup.Startup;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FencePassesTest {
    @ParameterizedTest
    @ValueSource(strings = {"select 0 from dual where ? <> ''", "select no_such_function(?)"})
    void theMoverSeesAPassWhoseLockFailedAtFirst(String inPlaceOfTheLock) throws SQLException {
        Database shard = Engine.MYSQL.newDatabase();
        try (var application = new Application(List.of(shard.dataSource()), List.of(1), List.of());
                var start = new Startup(application.settings());
                Connection real = shard.connect()) {
            Topology topology = start.finish().topology();
            var failing = new AtomicBoolean(true);
            Connection connection = Intercept.method(Connection.class, real, "prepareStatement", arguments -> {
                String sql = (String) arguments[0];
                return real.prepareStatement(failing.get() && sql.contains("get_lock") ? inPlaceOfTheLock : sql);
            });
            var passes = new FencePasses("instance");

            assertThat(passes.register(connection, "s0", topology)).isFalse();
            assertThat(passes.register(connection, "s0", topology)).isFalse();
            assertThat(shard.count("snowshard_pass")).isZero();

            failing.set(false);
            assertThat(passes.register(connection, "s0", topology)).isTrue();
            assertThat(passes.register(connection, "s0", topology)).isTrue();
            assertThat(PassTable.holders(real, topology.version() + 1))
                    .containsExactly(Long.valueOf(Jdbc.text(real, "select connection_id()")));
        }
    }
}
