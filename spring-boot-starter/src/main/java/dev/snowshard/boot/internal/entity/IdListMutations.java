package dev.snowshard.boot.internal.entity;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.internal.util.MutableObject;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.SelectableConsumer;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.CacheableSqmInterpretation;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.internal.SqmMutationStrategyHelper;
import org.hibernate.query.sqm.mutation.internal.inline.InPredicateRestrictionProducer;
import org.hibernate.query.sqm.mutation.internal.inline.InlineDeleteHandler;
import org.hibernate.query.sqm.mutation.internal.inline.InlineMutationStrategy;
import org.hibernate.query.sqm.mutation.spi.MultiTableHandler;
import org.hibernate.query.sqm.tree.delete.SqmDeleteStatement;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.ast.tree.expression.Expression;
import org.hibernate.sql.ast.tree.expression.SqlTuple;
import org.hibernate.sql.ast.tree.from.TableReference;
import org.hibernate.sql.ast.tree.predicate.InListPredicate;
import org.hibernate.sql.ast.tree.select.SelectStatement;
import org.hibernate.sql.exec.spi.ExecutionContext;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;
import org.hibernate.sql.exec.spi.JdbcSelect;
import org.jspecify.annotations.Nullable;

/**
 * Runs a bulk update or delete of an entity with several tables by a list of ids. Hibernate's default gathers them in
 * a temporary table, which only one shard would have. The ids are selected with a lock, so that each row still meets
 * the condition when it is changed.
 */
public final class IdListMutations extends InlineMutationStrategy {

    public IdListMutations() {
        super(statement -> new OwnColumns());
    }

    @Override
    public MultiTableHandler buildHandler(
            SqmUpdateStatement<?> statement,
            DomainParameterXref parameters,
            DomainQueryExecutionContext context,
            MutableObject<JdbcParameterBindings> firstBindings) {
        return new IdListUpdate(new OwnColumns(), statement, parameters, context, firstBindings);
    }

    @Override
    public MultiTableHandler buildHandler(
            SqmDeleteStatement<?> statement,
            DomainParameterXref parameters,
            DomainQueryExecutionContext context,
            MutableObject<JdbcParameterBindings> firstBindings) {
        return new InlineDeleteHandler(new OwnColumns(), statement, parameters, context, firstBindings) {
            private final LockingIdSelect ids = new LockingIdSelect(super.getMatchingIdsInterpretation(), context);

            @Override
            protected CacheableSqmInterpretation<SelectStatement, JdbcSelect> getMatchingIdsInterpretation() {
                return ids.select();
            }

            @Override
            public int execute(JdbcParameterBindings bindings, DomainQueryExecutionContext execution) {
                ids.awaitLocks(bindings, execution);
                return super.execute(bindings, execution);
            }
        };
    }

    /** Hibernate's own takes every table's key to be named like the entity's id, which a collection table's is not. */
    private static final class OwnColumns extends InPredicateRestrictionProducer {

        @Override
        public InListPredicate produceRestriction(
                List<Expression> ids,
                EntityMappingType entity,
                int valueIndex,
                @Nullable ModelPart referenced,
                TableReference table,
                @Nullable Supplier<Consumer<SelectableConsumer>> keyColumns,
                ExecutionContext context) {
            List<ColumnReference> columns = new ArrayList<>();
            SelectableConsumer add = (index, column) -> columns.add(new ColumnReference(table, column));
            SqmMutationStrategyHelper.visitCollectionTables(entity, collection -> {
                if (columns.isEmpty()
                        && table.getTableId().equals(collection.getSeparateCollectionTable())
                        && valueIndex == 0) {
                    collection.getKeyDescriptor().getKeyPart().forEachSelectable(add);
                }
            });
            if (columns.isEmpty() && keyColumns != null && valueIndex == 0) {
                keyColumns.get().accept(add);
            }
            if (columns.isEmpty()) {
                return super.produceRestriction(ids, entity, valueIndex, referenced, table, keyColumns, context);
            }
            return new InListPredicate(
                    columns.size() == 1 ? columns.get(0) : new SqlTuple(columns, entity.getIdentifierMapping()), ids);
        }
    }
}
