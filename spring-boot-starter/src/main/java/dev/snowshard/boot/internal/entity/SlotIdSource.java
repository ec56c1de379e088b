package dev.snowshard.boot.internal.entity;

import static java.util.Objects.requireNonNull;

import dev.snowshard.id.IdGenerator;
import dev.snowshard.id.IdSource;
import dev.snowshard.sharding.Shards;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The ids of one persistence unit. Where a table's key is another column, a new row's id is one in the key's slot. */
public final class SlotIdSource implements IdSource {
    private final Supplier<IdGenerator> generator;
    private final boolean omitsForeignKeys;
    private final Map<String, KeyAttribute> keys = new ConcurrentHashMap<>();
    private volatile Map<String, TableRule> slotted = Map.of();
    private volatile @Nullable Shards shards;

    public SlotIdSource(Supplier<IdGenerator> generator, boolean omitsForeignKeys) {
        this.generator = generator;
        this.omitsForeignKeys = omitsForeignKeys;
    }

    boolean omitsForeignKeys() {
        return omitsForeignKeys;
    }

    void shard(ShardedDataSource source, Map<String, TableRule> slottedEntities) {
        shards = new Shards(source, (slot, slots) -> generator.get().nextInSlot(slot, slots));
        slotted = Map.copyOf(slottedEntities);
    }

    @Override
    public long idFor(String entityName, Object entity, SharedSessionContractImplementor session) {
        TableRule rule = slotted.get(entityName);
        if (rule == null) {
            return generator.get().next();
        }
        KeyAttribute attribute = requireNonNull(keyOf(session.getEntityPersister(entityName, entity)));
        Object key = attribute.columnValue(entity, session);
        if (key == null) {
            var refusal = new StatementRefusedException(
                    Set.of(rule.table()),
                    "%s.%s is null or not saved yet, and its %s decides the new row's shard and id"
                            .formatted(entityName, attribute.name(), rule.key()),
                    "Set it before saving, not in @PrePersist");
            throw session.getJdbcServices().getSqlExceptionHelper().convert(refusal, "could not choose an id");
        }
        return requireNonNull(shards).newId(rule.table(), key);
    }

    /** Null for an entity whose id does not depend on a key. */
    @Nullable
    KeyAttribute keyOf(EntityPersister entity) {
        TableRule rule = slotted.get(entity.getEntityName());
        return rule == null
                ? null
                : keys.computeIfAbsent(
                        entity.getEntityName(), name -> KeyAttribute.of(entity, requireNonNull(rule.key())));
    }
}
