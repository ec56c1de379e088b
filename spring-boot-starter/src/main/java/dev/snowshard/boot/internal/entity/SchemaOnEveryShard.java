package dev.snowshard.boot.internal.entity;

import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.engine.jdbc.env.spi.JdbcEnvironment;
import org.hibernate.resource.transaction.spi.DdlTransactionIsolator;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.tool.schema.TargetType;
import org.hibernate.tool.schema.extract.spi.ExtractionContext;
import org.hibernate.tool.schema.extract.spi.InformationExtractor;
import org.hibernate.tool.schema.internal.HibernateSchemaManagementTool;
import org.hibernate.tool.schema.spi.ContributableMatcher;
import org.hibernate.tool.schema.spi.DelayedDropAction;
import org.hibernate.tool.schema.spi.ExecutionOptions;
import org.hibernate.tool.schema.spi.ExtractionTool;
import org.hibernate.tool.schema.spi.SchemaCreator;
import org.hibernate.tool.schema.spi.SchemaDropper;
import org.hibernate.tool.schema.spi.SchemaManagementException;
import org.hibernate.tool.schema.spi.SchemaMigrator;
import org.hibernate.tool.schema.spi.SchemaValidator;
import org.hibernate.tool.schema.spi.SourceDescriptor;
import org.hibernate.tool.schema.spi.TargetDescriptor;
import org.jspecify.annotations.Nullable;

/** Runs each action of {@code ddl-auto} once on each shard. */
final class SchemaOnEveryShard extends HibernateSchemaManagementTool {
    private static final long serialVersionUID = 1L;

    @Override
    public SchemaCreator getSchemaCreator(Map<String, Object> settings) {
        return (metadata, options, filter, source, target) -> onEveryShard(
                target, () -> super.getSchemaCreator(settings).doCreation(metadata, options, filter, source, target));
    }

    @Override
    public SchemaMigrator getSchemaMigrator(Map<String, Object> settings) {
        return (metadata, options, filter, target) -> onEveryShard(
                target, () -> super.getSchemaMigrator(settings).doMigration(metadata, options, filter, target));
    }

    @Override
    public SchemaValidator getSchemaValidator(Map<String, Object> settings) {
        return (metadata, options, filter) ->
                onEveryShard(null, () -> super.getSchemaValidator(settings).doValidation(metadata, options, filter));
    }

    @Override
    public SchemaDropper getSchemaDropper(Map<String, Object> settings) {
        SchemaDropper dropper = super.getSchemaDropper(settings);
        return new SchemaDropper() {
            @Override
            public void doDrop(
                    Metadata metadata,
                    ExecutionOptions options,
                    ContributableMatcher filter,
                    SourceDescriptor source,
                    TargetDescriptor target) {
                onEveryShard(target, () -> dropper.doDrop(metadata, options, filter, source, target));
            }

            @Override
            public DelayedDropAction buildDelayedAction(
                    Metadata metadata, ExecutionOptions options, ContributableMatcher filter, SourceDescriptor source) {
                DelayedDropAction drop = dropper.buildDelayedAction(metadata, options, filter, source);
                return (ServiceRegistry services) -> onEveryShard(null, () -> drop.perform(services));
            }
        };
    }

    /** Hibernate remembers the home shard's database name, and would look for each shard's tables under that name. */
    @Override
    public ExtractionTool getExtractionTool() {
        ExtractionTool stock = super.getExtractionTool();
        return new ExtractionTool() {
            @Override
            public ExtractionContext createExtractionContext(
                    ServiceRegistry services,
                    JdbcEnvironment environment,
                    SqlStringGenerationContext names,
                    DdlTransactionIsolator shard,
                    ExtractionContext.DatabaseObjectAccess objects) {
                var onShard = (JdbcEnvironment) Proxy.newProxyInstance(
                        JdbcEnvironment.class.getClassLoader(),
                        new Class<?>[] {JdbcEnvironment.class},
                        (proxy, method, arguments) -> method.getName().equals("getCurrentCatalog")
                                ? environment
                                        .getIdentifierHelper()
                                        .toIdentifier(
                                                shard.getIsolatedConnection().getCatalog())
                                : method.invoke(environment, arguments));
                return stock.createExtractionContext(services, onShard, names, shard, objects);
            }

            @Override
            public InformationExtractor createInformationExtractor(ExtractionContext context) {
                return stock.createInformationExtractor(context);
            }
        };
    }

    private void onEveryShard(@Nullable TargetDescriptor target, Runnable action) {
        ShardedDataSource source = ShardingIntegrator.sourceOf(getServiceRegistry());
        if (source == null || (target != null && !target.getTargetTypes().contains(TargetType.DATABASE))) {
            action.run();
            return;
        }
        for (String shard : source.migrationOrder()) {
            try (ShardedDataSource.Migration _ = source.migrate(shard)) {
                action.run();
            } catch (SchemaManagementException e) {
                throw new StartRefusedException(
                        "On shard %s: %s.".formatted(shard, e.getMessage()),
                        "Bring that shard's schema in line with the entities.",
                        e);
            }
        }
    }
}
