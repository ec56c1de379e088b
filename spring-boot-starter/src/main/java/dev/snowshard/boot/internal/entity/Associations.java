package dev.snowshard.boot.internal.entity;

import static dev.snowshard.boot.internal.entity.EntityRules.nameOf;
import static dev.snowshard.boot.internal.entity.EntityRules.namesOf;

import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.hibernate.FetchMode;
import org.hibernate.boot.Metadata;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.ForeignKey;
import org.hibernate.mapping.OneToMany;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.jspecify.annotations.Nullable;

/** Deals with every mapped association and constraint that reaches beyond one shard, before any DDL is written. */
final class Associations {
    private final Metadata metadata;
    private final EntityRules rules;

    Associations(Metadata metadata, EntityRules rules) {
        this.metadata = metadata;
        this.rules = rules;
    }

    void fit(boolean omitsForeignKeys) {
        for (PersistentClass entity : metadata.getEntityBindings()) {
            fitFetch(entity, entity.getIdentifier());
            entity.getProperties().forEach(property -> fitFetch(entity, property.getValue()));
        }
        List<String> unenforceable = new ArrayList<>();
        for (Table table : metadata.collectTableMappings()) {
            if (table.isPhysicalTable()) {
                checkUniques(table);
                unenforceable.addAll(omitForeignKeys(table));
            }
        }
        if (!unenforceable.isEmpty() && !omitsForeignKeys) {
            throw new StartRefusedException(
                    "No database can enforce these foreign keys, as the row they refer to can be on another shard: %s."
                            .formatted(String.join("; ", new TreeSet<>(unenforceable))),
                    "Set 'snowshard.cross-shard-foreign-keys: omit' to leave them out of generated DDL, or place both tables by the same key.");
        }
    }

    /** What lives elsewhere is loaded by a select of its own, never by a join. */
    private void fitFetch(PersistentClass owner, Value value) {
        if (value instanceof Component embedded) {
            embedded.getProperties().forEach(property -> fitFetch(owner, property.getValue()));
        } else if (value instanceof ToOne toOne && !joinable(owner, toOne)) {
            toOne.setFetchMode(FetchMode.SELECT);
        } else if (value instanceof org.hibernate.mapping.Collection collection) {
            fitCollection(owner, collection);
        }
    }

    private void fitCollection(PersistentClass owner, org.hibernate.mapping.Collection collection) {
        Table table = collection.getElement() instanceof OneToMany many
                ? many.getAssociatedClass().getTable()
                : collection.getCollectionTable();
        if (!joinable(
                owner.getTable(),
                columnsOf(owner, collection.getReferencedPropertyName()),
                table,
                collection.getKey().getColumns())) {
            collection.setFetchMode(FetchMode.SELECT);
        }
        if (collection.getElement() instanceof ToOne element) {
            PersistentClass target = metadata.getEntityBinding(element.getReferencedEntityName());
            List<Column> referenced = columnsOf(target, element.getReferencedPropertyName());
            if (!joinable(table, element.getColumns(), target.getTable(), referenced)) {
                throw new StartRefusedException(
                        "%s is loaded by joining %s to %s, whose rows can be on different shards."
                                .formatted(collection.getRole(), nameOf(table), nameOf(target.getTable())),
                        "Map %s as an entity with a @ManyToOne to each side, or make %s a broadcast table."
                                .formatted(nameOf(table), nameOf(target.getTable())));
            }
        } else {
            fitFetch(owner, collection.getElement());
        }
    }

    private boolean joinable(PersistentClass owner, ToOne toOne) {
        PersistentClass target = metadata.getEntityBinding(toOne.getReferencedEntityName());
        List<Column> columns = toOne.hasFormula()
                ? List.of()
                : toOne.getColumns().isEmpty() ? owner.getKey().getColumns() : toOne.getColumns();
        return joinable(
                toOne.getTable(), columns, target.getTable(), columnsOf(target, toOne.getReferencedPropertyName()));
    }

    private boolean joinable(Table from, List<Column> columns, Table to, List<Column> referenced) {
        return TableRule.together(rules.of(from), namesOf(columns), rules.of(to), namesOf(referenced));
    }

    private static List<Column> columnsOf(PersistentClass entity, @Nullable String property) {
        if (property == null) {
            return entity.getKey().getColumns();
        }
        Value value = entity.getRecursiveProperty(property).getValue();
        return value.hasFormula()
                ? List.of()
                : value.getColumns().isEmpty() ? entity.getKey().getColumns() : value.getColumns();
    }

    private List<String> omitForeignKeys(Table table) {
        List<String> omitted = new ArrayList<>();
        for (ForeignKey key : table.getForeignKeyCollection()) {
            Table parent = key.getReferencedTable();
            if (key.isCreationEnabled() && key.isPhysicalConstraint()) {
                List<Column> referenced = key.isReferenceToPrimaryKey()
                        ? parent.getPrimaryKey().getColumns()
                        : key.getReferencedColumns();
                if (!joinable(table, key.getColumns(), parent, referenced)) {
                    key.disableCreation();
                    omitted.add(nameOf(table) + namesOf(key.getColumns()) + " to " + nameOf(parent)
                            + TableRule.whyApart(rules.of(table), namesOf(key.getColumns()), rules.of(parent))
                                    .replaceFirst("^ (.*)\\.$", " ($1)"));
                }
            }
        }
        return omitted;
    }

    private void checkUniques(Table table) {
        TableRule rule = rules.of(table);
        if (rule != null) {
            Stream.concat(
                            table.getUniqueKeys().values().stream().map(key -> namesOf(key.getColumns())),
                            table.getColumns().stream()
                                    .filter(Column::isUnique)
                                    .map(column -> namesOf(List.of(column))))
                    .forEach(columns -> rule.checkUnique("The unique constraint", columns));
        }
    }
}
