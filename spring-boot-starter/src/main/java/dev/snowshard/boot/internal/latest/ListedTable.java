package dev.snowshard.boot.internal.latest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.snowshard.boot.internal.latest.LatestLists.Declared;
import dev.snowshard.sharding.internal.placement.KeyType;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.NumberUtils;

/** A table that has lists: its entity, and the attribute that fills the column. */
record ListedTable(EntityPersister entity, SelectableMapping id, AttributeMapping attribute, KeyType type, int length) {
    private static final Map<Class<?>, KeyType> TYPES = Map.of(
            Long.class, KeyType.INTEGER,
            Integer.class, KeyType.INTEGER,
            Short.class, KeyType.INTEGER,
            String.class, KeyType.TEXT,
            UUID.class, KeyType.UUID);

    static ListedTable of(Declared declared, SessionFactoryImplementor factory) {
        String setting = declared.setting();
        EntityPersister entity = entityOf(declared, factory);
        SelectableMapping id = entity.getIdentifierMapping().getSelectable(0);
        if (entity.getIdentifierMapping().getJavaType().getJavaTypeClass() != Long.class) {
            throw new StartRefusedException(
                    "%s is set, but the id of %s is not a long, so it does not tell which rows are newest."
                            .formatted(setting, entity.getEntityName()),
                    "Give it a @SnowflakeId, or remove the setting.");
        }
        Map<String, AttributeMapping> attributes = attributesOf(entity, id.getContainingTableExpression());
        String name = Names.require(
                declared.column(),
                attributes.keySet(),
                "%s.column is '%s', but no plain field or to-one of %s inserts such a column."
                        .formatted(setting, declared.column(), entity.getEntityName()));
        AttributeMapping attribute = requireNonNull(attributes.get(name));
        SelectableMapping column = attribute.getSelectable(0);
        KeyType type = TYPES.get(javaTypeOf(column));
        if (type == null || column.getJdbcMapping().getValueConverter() != null) {
            throw new StartRefusedException(
                    "%s.column is %s, which holds a %s."
                            .formatted(setting, name, javaTypeOf(column).getName()),
                    "List by a whole number, a String or a UUID that has no converter, or by a to-one with such an id.");
        }
        return new ListedTable(entity, id, attribute, type, declared.length());
    }

    private static EntityPersister entityOf(Declared declared, SessionFactoryImplementor factory) {
        Map<String, EntityPersister> byTable = new HashMap<>();
        factory.getMappingMetamodel()
                .forEachEntityDescriptor(entity -> byTable.merge(
                        bare(entity.getIdentifierMapping().getSelectable(0).getContainingTableExpression()),
                        entity,
                        (one, other) -> one.isSubclassEntityName(other.getEntityName()) ? one : other));
        String problem = declared.setting() + " is set, but no entity has that table.";
        return requireNonNull(byTable.get(Names.require(declared.table(), byTable.keySet(), problem)));
    }

    private static Map<String, AttributeMapping> attributesOf(EntityPersister entity, String table) {
        Map<String, AttributeMapping> byColumn = new HashMap<>();
        entity.forEachAttributeMapping(attribute -> {
            if ((attribute instanceof BasicValuedModelPart || attribute instanceof EntityValuedModelPart)
                    && attribute.getJdbcTypeCount() == 1) {
                SelectableMapping column = attribute.getSelectable(0);
                if (column.isInsertable() && table.equals(column.getContainingTableExpression())) {
                    byColumn.put(bare(column.getSelectionExpression()), attribute);
                }
            }
        });
        return byColumn;
    }

    private static Class<?> javaTypeOf(SelectableMapping column) {
        return column.getJdbcMapping().getMappedJavaType().getJavaTypeClass();
    }

    private static String bare(String name) {
        return name.replaceAll("[`\"]", "").toLowerCase(Locale.ROOT);
    }

    SelectableMapping column() {
        return attribute.getSelectable(0);
    }

    String tableName() {
        return bare(id.getContainingTableExpression());
    }

    String idName() {
        return bare(id.getSelectionExpression());
    }

    String columnName() {
        return bare(column().getSelectionExpression());
    }

    /** The column in HQL. */
    String path(String alias) {
        String path = alias + "." + attribute.getAttributeName();
        return attribute instanceof EntityValuedModelPart ? "fk(" + path + ")" : path;
    }

    Long idOf(Object row) {
        return (Long) entity.getFactory().getPersistenceUnitUtil().getIdentifier(row);
    }

    /** A caller's value, as the column's Java type. */
    Object checked(@Nullable Object value) {
        Class<?> javaType = javaTypeOf(column());
        if (value == null || TYPES.get(value.getClass()) != type) {
            throw new IllegalArgumentException("%s.%s is listed by values of type %s, and was given %s.%s"
                    .formatted(
                            tableName(),
                            columnName(),
                            javaType.getSimpleName(),
                            value == null ? "null" : "a " + value.getClass().getName(),
                            attribute instanceof EntityValuedModelPart
                                    ? " Pass the id of the " + attribute.getAttributeName() + "."
                                    : ""));
        }
        return value instanceof Number number
                ? NumberUtils.convertNumberToTargetClass(number, javaType.asSubclass(Number.class))
                : value;
    }

    /** The column's value in the state that Hibernate has written. */
    @Nullable
    Object valueIn(@Nullable Object[] state, SharedSessionContractImplementor session) {
        Object owned = state[attribute.getStateArrayPosition()];
        var value = new AtomicReference<@Nullable Object>();
        if (owned != null) {
            attribute.decompose(owned, (index, part, column) -> value.set(part), session);
        }
        return value.get();
    }

    /** The name of a value's list. Text is hashed, so that its length and its characters mean nothing to Redis. */
    String listOf(Object value) {
        String key = String.valueOf(type.keyOf(value));
        return tableName() + ":" + columnName() + ":" + (type == KeyType.TEXT ? sha256(key) : key);
    }

    /**
     * Whether text ends in a space. Some collations ignore that, so its rows go on the list of the text without; others
     * do not, so a rebuild of that list may not find them.
     */
    static boolean padded(Object value) {
        return value instanceof String text && text.endsWith(" ");
    }

    private static String sha256(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /**
     * One id more than a list keeps, which tells whether there are more. In SQL, because a filter or a restriction that
     * hides a row now may not hide it from the next reader.
     */
    @SuppressWarnings("unchecked") // The value is of the column's type.
    List<Long> newestIds(Object value, DataSource shards) {
        String sql = "select %1$s from %2$s where %3$s = ? order by %1$s desc limit %4$s"
                .formatted(
                        id.getSelectionExpression(),
                        id.getContainingTableExpression(),
                        column().getSelectionExpression(),
                        length + 1);
        return new JdbcTemplate(shards)
                .query(
                        sql,
                        statement -> column().getJdbcMapping()
                                .getJdbcValueBinder()
                                .bind(statement, value, 1, entity.getFactory().getWrapperOptions()),
                        (row, number) -> row.getLong(1));
    }
}
