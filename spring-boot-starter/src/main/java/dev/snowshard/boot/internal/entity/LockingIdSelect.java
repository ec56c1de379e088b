package dev.snowshard.boot.internal.entity;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.CacheableSqmInterpretation;
import org.hibernate.query.sqm.mutation.internal.MatchingIdSelectionHelper;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.from.TableReference;
import org.hibernate.sql.ast.tree.from.TableReferenceJoin;
import org.hibernate.sql.ast.tree.from.UnionTableReference;
import org.hibernate.sql.ast.tree.select.SelectStatement;
import org.hibernate.sql.exec.internal.JdbcOperationQuerySelect;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;
import org.hibernate.sql.exec.spi.JdbcSelect;

/**
 * The select of a bulk statement's ids, as a locking read of the entity's own tables. Hibernate's lock modes would not
 * do: where they lock at all, it can be in a second statement, which does not check the condition again.
 */
final class LockingIdSelect {
    private static final String UNION = " union all ";

    private final CacheableSqmInterpretation<SelectStatement, JdbcSelect> select;
    private final boolean locksFirst;

    LockingIdSelect(
            CacheableSqmInterpretation<SelectStatement, JdbcSelect> plain, DomainQueryExecutionContext context) {
        Dialect dialect = context.getSession().getJdbcServices().getDialect();
        TableGroup entity =
                plain.statement().getQuerySpec().getFromClause().getRoots().getFirst();
        JdbcSelect query = plain.jdbcOperation();
        select = new CacheableSqmInterpretation<>(
                plain.statement(),
                new JdbcOperationQuerySelect(
                        locking(query.getSqlString(), entity, dialect),
                        query.getParameterBinders(),
                        query.getJdbcValuesMappingProducer(),
                        query.getAffectedTableNames()),
                plain.jdbcParamsXref(),
                plain.sqmParameterMappingModelTypes());
        locksFirst = !(dialect instanceof MySQLDialect);
    }

    CacheableSqmInterpretation<SelectStatement, JdbcSelect> select() {
        return select;
    }

    /** After waiting for a lock, H2 does not read an outer-joined table again. So there it waits in a run of its own. */
    void awaitLocks(JdbcParameterBindings bindings, DomainQueryExecutionContext context) {
        if (locksFirst) {
            MatchingIdSelectionHelper.selectMatchingIds(select, bindings, context);
        }
    }

    private static String locking(String sql, TableGroup entity, Dialect dialect) {
        // With a table for each class, the entity is a union in brackets, which an outer lock does not reach.
        if (entity.getPrimaryTableReference() instanceof UnionTableReference table
                && table.getTableExpression().startsWith("(")) {
            String union = table.getTableExpression();
            String locked = Stream.of(union.substring(1, union.length() - 1).split(UNION))
                    .map(branch -> "(" + branch + dialect.getForUpdateString() + ")")
                    .collect(joining(UNION, "(", ")"));
            int start = sql.indexOf(union);
            return sql.substring(0, start) + locked + sql.substring(start + union.length());
        }
        String aliases = Stream.concat(
                        Stream.of(entity.getPrimaryTableReference()),
                        entity.getTableReferenceJoins().stream().map(TableReferenceJoin::getJoinedTableReference))
                .map(TableReference::getIdentificationVariable)
                .collect(joining(","));
        return sql + dialect.getForUpdateString(aliases);
    }
}
