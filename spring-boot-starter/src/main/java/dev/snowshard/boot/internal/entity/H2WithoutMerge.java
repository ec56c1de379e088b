package dev.snowshard.boot.internal.entity;

import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolutionInfo;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.entity.mutation.EntityMutationTarget;
import org.hibernate.sql.model.MutationOperation;
import org.hibernate.sql.model.internal.OptionalTableUpdate;
import org.hibernate.sql.model.jdbc.OptionalTableUpdateOperation;
import org.jspecify.annotations.Nullable;

/** Has Hibernate write a secondary table on H2 with UPDATE and INSERT, as ShardingSphere cannot parse MERGE. */
public final class H2WithoutMerge implements DialectResolver {
    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable Dialect resolveDialect(DialectResolutionInfo database) {
        return "H2".equals(database.getDatabaseName()) ? new ShardedH2Dialect(database) : null;
    }

    private static final class ShardedH2Dialect extends H2Dialect {
        ShardedH2Dialect(DialectResolutionInfo database) {
            super(database);
        }

        @Override
        public MutationOperation createOptionalTableUpdateOperation(
                EntityMutationTarget target, OptionalTableUpdate update, SessionFactoryImplementor factory) {
            return new OptionalTableUpdateOperation(target, update, factory);
        }
    }
}
