package dev.snowshard.boot.internal.entity;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.internal.util.MutableObject;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.internal.SqmJdbcExecutionContextAdapter;
import org.hibernate.query.sqm.mutation.internal.MatchingIdSelectionHelper;
import org.hibernate.query.sqm.mutation.internal.inline.InlineUpdateHandler;
import org.hibernate.query.sqm.mutation.internal.inline.MatchingIdRestrictionProducer;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.ast.tree.expression.Expression;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;

/** A bulk update that locks the matching entities, and then updates each of their tables by id. */
final class IdListUpdate extends InlineUpdateHandler {
    private final LockingIdSelect matching;

    IdListUpdate(
            MatchingIdRestrictionProducer restriction,
            SqmUpdateStatement<?> statement,
            DomainParameterXref parameters,
            DomainQueryExecutionContext context,
            MutableObject<JdbcParameterBindings> firstBindings) {
        super(restriction, statement, parameters, context, firstBindings);
        matching = new LockingIdSelect(getMatchingIdsInterpretation(), context);
    }

    /** Shows no table as optional: the superclass fails as it prepares their missing rows, so they are added here. */
    @Override
    public EntityPersister getEntityDescriptor() {
        EntityPersister entity = super.getEntityDescriptor();
        return (EntityPersister) Proxy.newProxyInstance(
                EntityPersister.class.getClassLoader(),
                new Class<?>[] {EntityPersister.class},
                (proxy, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "isNullableTable" -> false;
                            case "getEntityPersister" -> proxy;
                            default -> method.invoke(entity, arguments);
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    @Override
    public int execute(JdbcParameterBindings bindings, DomainQueryExecutionContext context) {
        matching.awaitLocks(bindings, context);
        List<Object> ids = MatchingIdSelectionHelper.selectMatchingIds(matching.select(), bindings, context);
        if (ids.isEmpty()) {
            return 0;
        }
        SharedSessionContractImplementor session = context.getSession();
        List<Expression> idList =
                getMatchingIdsPredicateProducer().produceIdExpressionList(ids, super.getEntityDescriptor());
        var execution = SqmJdbcExecutionContextAdapter.omittingLockingAndPaging(context);
        for (TableUpdater updater : getTableUpdaters()) {
            String table = updater.updateStatement().getTargetTable().getTableExpression();
            if (isOptional(table)) {
                List<ColumnReference> key = new ArrayList<>();
                updater.tableKeyColumnVisitationSupplier()
                        .get()
                        .accept((_, column) -> key.add(new ColumnReference(table, column)));
                new OptionalTable(table, key, session).addMissingRows(ids);
            }
            session.getJdbcServices()
                    .getJdbcMutationExecutor()
                    .execute(
                            createTableUpdate(updater, idList, bindings, execution),
                            bindings,
                            sql -> session.getJdbcCoordinator()
                                    .getStatementPreparer()
                                    .prepareStatement(sql),
                            (_, _) -> {},
                            execution);
        }
        return ids.size();
    }

    private boolean isOptional(String table) {
        EntityPersister entity = super.getEntityDescriptor();
        return IntStream.range(0, entity.getTableSpan())
                .anyMatch(i -> entity.getTableName(i).equals(table) && entity.isNullableTable(i));
    }
}
