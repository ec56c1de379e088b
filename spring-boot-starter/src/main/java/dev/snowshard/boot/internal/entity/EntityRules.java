package dev.snowshard.boot.internal.entity;

import dev.snowshard.id.internal.hibernate.SnowflakeIdGenerator;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.generator.Generator;
import org.hibernate.mapping.Backref;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.GeneratorSettings;
import org.hibernate.mapping.KeyValue;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.UnionSubclass;
import org.jspecify.annotations.Nullable;

/** The rule of every mapped table: the configured ones, and those that follow an owner. */
final class EntityRules {
    private final ShardedDataSource source;
    private final SessionFactoryImplementor factory;
    private final boolean recreated;
    private final Map<String, TableRule> rules = new HashMap<>();
    private final Map<String, TableRule> slotted = new HashMap<>();

    EntityRules(Metadata metadata, SessionFactoryImplementor factory, ShardedDataSource source, boolean recreated) {
        this.source = source;
        this.factory = factory;
        this.recreated = recreated;
        for (PersistentClass entity : metadata.getEntityBindings()) {
            if (entity instanceof RootClass root) {
                addHierarchy(root, generatorOf(root, metadata));
            }
        }
        for (org.hibernate.mapping.Collection collection : metadata.getCollectionBindings()) {
            if (!collection.isOneToMany() && !collection.isInverse()) {
                PersistentClass owner = collection.getOwner();
                String referenced = collection.getReferencedPropertyName();
                follow(
                        collection.getCollectionTable(),
                        collection.getKey(),
                        owner.getTable(),
                        referenced == null
                                ? owner.getKey().getColumns()
                                : owner.getRecursiveProperty(referenced).getColumns());
            }
        }
    }

    @Nullable
    TableRule of(Table table) {
        return rules.get(nameOf(table));
    }

    /** The entities whose new ids must be in their key's slot, by entity name. */
    Map<String, TableRule> slottedEntities() {
        return slotted;
    }

    static String nameOf(Table table) {
        return table.getName().toLowerCase(Locale.ROOT);
    }

    static List<String> namesOf(Collection<Column> columns) {
        return columns.stream()
                .map(column -> column.getName().toLowerCase(Locale.ROOT))
                .toList();
    }

    private void addHierarchy(RootClass root, Generator generator) {
        Optional<TableRule> ofRoot = source.settings().rule(nameOf(root.getTable()));
        for (PersistentClass entity : root.getSubclassClosure()) {
            Table table = entity.getTable();
            if (entity == root || entity instanceof UnionSubclass) {
                Optional<TableRule> own = source.settings().rule(nameOf(table));
                own.or(() -> ofRoot)
                        .ifPresent(rule ->
                                addEntity(entity, rule, own.isPresent() ? null : nameOf(root.getTable()), generator));
            } else if (!table.equals(entity.getSuperclass().getTable())) {
                follow(table, entity.getKey(), root.getTable(), root.getKey().getColumns());
            }
            entity.getJoins().stream()
                    .filter(join -> !join.isInverse())
                    .forEach(join -> follow(
                            join.getTable(),
                            join.getKey(),
                            table,
                            entity.getKey().getColumns()));
            TableRule rule = of(entity.getIdentityTable());
            if (rule != null && rule.id() != null) {
                slotted.put(entity.getEntityName(), rule);
            }
        }
    }

    private void addEntity(PersistentClass entity, TableRule configured, @Nullable String owner, Generator generator) {
        Table table = entity.getTable();
        List<String> primaryKey = namesOf(entity.getKey().getColumns());
        TableRule found = configured.resolved(nameOf(table), namesOf(table.getColumns()), primaryKey);
        String name = entity.getClassName();
        if (generator.generatedOnExecution()) {
            throw new StartRefusedException(
                    "%s takes its id from an IDENTITY column, which each shard of table %s would count up by itself."
                            .formatted(name, found.table()),
                    "Replace @GeneratedValue with @SnowflakeId.");
        }
        String id = null;
        if (found.sharded() && !primaryKey.contains(found.key())) {
            checkKeyIsInserted(entity, found);
            id = generator instanceof SnowflakeIdGenerator ? primaryKey.get(0) : null;
            if (generator instanceof org.hibernate.generator.Assigned
                    && entity.getIdentifier().getType().getReturnedClass() != UUID.class) {
                found.checkUnique("The assigned primary key of " + name, primaryKey);
            }
        }
        add(table, new TableRule(found.table(), found.strategy(), found.key(), id, owner));
    }

    private static void checkKeyIsInserted(PersistentClass entity, TableRule rule) {
        if (entity.getPropertyClosure().stream()
                .noneMatch(property -> property.isInsertable()
                        && !(property instanceof Backref)
                        && property.getSelectables().stream()
                                .anyMatch(column -> column instanceof Column plain
                                        && plain.getName().equalsIgnoreCase(rule.key())))) {
            throw new StartRefusedException(
                    "No attribute of %s inserts its key %s, so a new row's shard is not known. A one-way @OneToMany, for one, fills the key from the outside."
                            .formatted(entity.getClassName(), rule.key()),
                    "Map %s in that class, with @ManyToOne or a plain field, and give the @OneToMany mappedBy."
                            .formatted(rule.key()));
        }
    }

    /** Places a collection, secondary or subclass table so that its rows are with their owner's. */
    private void follow(Table table, KeyValue key, Table ownerTable, List<Column> referenced) {
        TableRule owner = of(ownerTable);
        List<String> columns = namesOf(key.getColumns());
        TableRule following = owner == null ? null : following(table, columns, owner, namesOf(referenced));
        TableRule configured = source.settings()
                .rule(nameOf(table))
                .map(rule -> rule.resolved(nameOf(table), namesOf(table.getColumns()), columns))
                .orElse(null);
        if (configured != null && (following == null || !configured.toString().equals(following.toString()))) {
            throw new StartRefusedException(
                    "Table %s is part of %s and has to be placed with it, not as '%s'."
                            .formatted(nameOf(table), nameOf(ownerTable), configured),
                    "Remove its rule: it follows " + nameOf(ownerTable) + " by itself.");
        }
        if (following != null) {
            add(table, following);
        }
    }

    private static TableRule following(Table table, List<String> columns, TableRule owner, List<String> referenced) {
        if (!owner.sharded()) {
            return new TableRule(nameOf(table), Strategy.BROADCAST, null, null, owner.table());
        }
        for (int i = 0; i < columns.size(); i++) {
            Strategy strategy = owner.strategyOf(referenced.get(i));
            if (strategy != null) {
                return new TableRule(nameOf(table), strategy, columns.get(i), null, owner.table());
            }
        }
        throw new StartRefusedException(
                "Table %s is part of %s, whose ids do not tell a row's shard: they are not from @SnowflakeId, or are older than the rule."
                        .formatted(nameOf(table), owner.table()),
                "Map it as an entity that also has the column %s, or shard %s by its primary key."
                        .formatted(owner.key(), owner.table()));
    }

    private void add(Table table, TableRule rule) {
        // The abstract root of a table-per-class hierarchy has no table, but its rule places what refers to it.
        rules.put(rule.table(), table.isPhysicalTable() ? source.adopt(rule, recreated) : rule);
    }

    private Generator generatorOf(RootClass root, Metadata metadata) {
        SqlStringGenerationContext names = factory.getSqlStringGenerationContext();
        return root.getIdentifier()
                .createGenerator(
                        metadata.getDatabase().getDialect(),
                        root,
                        root.getIdentifierProperty(),
                        new GeneratorSettings() {
                            @Override
                            public @Nullable String getDefaultCatalog() {
                                return null;
                            }

                            @Override
                            public @Nullable String getDefaultSchema() {
                                return null;
                            }

                            @Override
                            public SqlStringGenerationContext getSqlStringGenerationContext() {
                                return names;
                            }
                        });
    }
}
