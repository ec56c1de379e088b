package dev.snowshard.boot.internal.latest;

import dev.snowshard.boot.internal.entity.ShardingIntegrator;
import dev.snowshard.boot.latest.LatestRows;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Starts and stops what is behind {@link LatestRows}. */
public final class LatestLists implements SmartInitializingSingleton, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger("dev.snowshard.latest");
    private static final String SPRING_DATA_REDIS = "org.springframework.data.redis.core.StringRedisTemplate";

    private final EntityManagerFactory factory;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final SingletonSupplier<List<ListedTable>> tables;
    private final SingletonSupplier<EntityManager> entities;
    private volatile @Nullable ListCache cache;

    /** One table's {@code latest} setting. */
    public record Declared(String table, String column, int length) {
        private static final int MAX_LENGTH = 10_000;

        public Declared {
            if (column.isBlank()) {
                throw new StartRefusedException(
                        settingOf(table) + " has no column.", "Write it as 'latest: { column: author_id }'.");
            }
            if (length < 1 || length > MAX_LENGTH) {
                throw new StartRefusedException(
                        settingOf(table) + ".length is " + length + ".",
                        "Set it to between 1 and " + MAX_LENGTH + ". Pages past a list's end come from the shards.");
            }
        }

        String setting() {
            return settingOf(table);
        }

        private static String settingOf(String table) {
            return "snowshard.tables." + table + ".latest";
        }
    }

    public LatestLists(
            List<Declared> declared,
            EntityManagerFactory factory,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        this.factory = factory;
        this.beans = beans;
        this.environment = environment;
        // Not yet: the factory may be booting in the background.
        tables = SingletonSupplier.of(() -> declared.stream()
                .map(each -> ListedTable.of(each, factory.unwrap(SessionFactoryImplementor.class)))
                .toList());
        entities = SingletonSupplier.of(() -> SharedEntityManagerCreator.createSharedEntityManager(factory));
    }

    public LatestRows rows() {
        return new PageReader(this);
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<ListedTable> listed = tables.obtain();
        if (listed.isEmpty()) {
            return;
        }
        SessionFactoryImplementor sessions = factory.unwrap(SessionFactoryImplementor.class);
        ShardedDataSource source = ShardingIntegrator.sourceOf(sessions.getServiceRegistry());
        if (source == null) {
            return;
        }
        listed.forEach(table -> ListCache.checkCollation(table, source));
        GuardedRedis.Script script = ClassUtils.isPresent(SPRING_DATA_REDIS, beans.getBeanClassLoader())
                ? ConfiguredRedis.find(beans, environment)
                : null;
        if (script == null) {
            LOG.info("The latest rows come from every shard. To spare shards, add spring-boot-starter-data-redis"
                    + " and set spring.data.redis.host or url.");
        } else {
            cache = new ListCache(source, sessions, listed, script);
        }
    }

    ListedTable tableOf(Class<?> type) {
        return tables.obtain().stream()
                .filter(table -> table.entity().getMappedClass().isAssignableFrom(type))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(type.getName()
                        + " has no list of latest rows. Set snowshard.tables.<its table>.latest.column."));
    }

    EntityManager entities() {
        return entities.obtain();
    }

    ListedIds read(ListedTable table, Object value, @Nullable Long before, int count) {
        ListCache current = cache;
        return current == null
                ? ListedIds.UNKNOWN
                : current.read(
                        table, value, before, count, EntityManagerFactoryUtils.getTransactionalEntityManager(factory));
    }

    @Override
    public void close() {
        ListCache current = cache;
        if (current != null) {
            current.close();
        }
    }
}
