package dev.snowshard.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.snowshard.boot.support.App;
import dev.snowshard.boot.support.Item;
import dev.snowshard.boot.support.Running;
import dev.snowshard.id.IdGenerator;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.testing.Checkpoint;
import dev.snowshard.testing.Engine;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.HikariCheckpointRestoreLifecycle;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;

@Timeout(60)
class CheckpointTest {

    static class Worker implements SmartLifecycle {
        private final IdGenerator ids;
        private final List<Integer> nodes = new ArrayList<>();
        private boolean running;

        Worker(IdGenerator ids) {
            this.ids = ids;
        }

        @Override
        public void start() {
            stop();
            running = true;
        }

        @Override
        public void stop() {
            nodes.add(ids.layout().decode(ids.next()).node());
            running = false;
        }

        @Override
        public boolean isRunning() {
            return running;
        }
    }

    @Test
    void beansGetIdsAsTheyStopForACheckpointAndFromANewNodeAsTheyStartAgain() throws Exception {
        var checkpoint = new Checkpoint();
        App app = App.unsharded(Engine.H2, Engine.H2.newDatabase()).with(Worker.class);
        try (Running running = checkpoint.including(app::start)) {
            take(checkpoint);

            assertThat(running.bean(Worker.class).nodes).containsExactly(0, 0, 1);
        }
    }

    @Test
    void aCheckpointIsRefusedWhileAShardedDataSourceIsOpen() {
        var checkpoint = new Checkpoint();
        try (Running app = checkpoint.including(Item.on(App.sharded(Engine.H2, 2))::start)) {
            assertThatThrownBy(() -> take(checkpoint))
                    .hasMessageContainingAll("sharded DataSource is open", "Take it before");

            app.bean(ShardedDataSource.class).close();
            assertThatCode(() -> take(checkpoint)).doesNotThrowAnyException();
        }
    }

    // Restores too, as the JDK does after a failed checkpoint.
    private static void take(Checkpoint checkpoint) throws Exception {
        try {
            checkpoint.take();
        } finally {
            checkpoint.restore();
        }
    }

    @Test
    void bootsPoolLifecycleStaysIdleInAnOrdinaryPauseAndStop() {
        var logged = new ListAppender<ILoggingEvent>();
        logged.start();
        var logger = (Logger) LoggerFactory.getLogger(HikariCheckpointRestoreLifecycle.class);
        try (Running app = App.unsharded(Engine.H2, Engine.H2.newDatabase()).start()) {
            assertThat(app.bean(HikariCheckpointRestoreLifecycle.class).isRunning())
                    .isTrue();
            logger.setLevel(Level.DEBUG);
            logger.addAppender(logged);
            app.context().pause();
            app.context().restart();
        } finally {
            logger.detachAppender(logged);
            logger.setLevel(null);
        }
        assertThat(logged.list).isEmpty();
    }

    @Test
    void twoDataSourcesWithNoPrimaryOneStillStart() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class, IdAutoConfiguration.class))
                .withBean("one", DataSource.class, () -> Engine.H2.newDatabase().dataSource())
                .withBean(
                        "other", DataSource.class, () -> Engine.H2.newDatabase().dataSource())
                .run(context -> assertThat(context).hasNotFailed());
    }
}
