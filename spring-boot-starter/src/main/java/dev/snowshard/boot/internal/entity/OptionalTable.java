package dev.snowshard.boot.internal.entity;

import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.sql.ast.tree.expression.ColumnReference;

/** A secondary table, in which an entity has no row while all of its columns there are null. */
record OptionalTable(String name, List<ColumnReference> key, SharedSessionContractImplementor session) {

    /** @param ids each a value, or for a composite id an array of them */
    void addMissingRows(List<Object> ids) {
        Set<List<Object>> missing = new LinkedHashSet<>();
        ids.forEach(id -> missing.add(key.size() == 1 ? List.of(id) : List.of((Object[]) id)));
        session.doWork(connection -> {
            stored(connection, missing).forEach(missing::remove);
            if (!missing.isEmpty()) {
                String sql = "insert into %s (%s) values (%s)".formatted(name, columns(), markers());
                try (PreparedStatement insert = connection.prepareStatement(sql)) {
                    for (List<Object> id : missing) {
                        bind(insert, Set.of(id));
                        insert.addBatch();
                    }
                    insert.executeBatch();
                }
            }
        });
    }

    // With a lock, so that it sees rows added since the transaction's snapshot.
    private List<List<Object>> stored(Connection connection, Set<List<Object>> ids) throws SQLException {
        String sql = "select %s from %s where %s in (%s) for update"
                .formatted(columns(), name, row(columns()), String.join(",", nCopies(ids.size(), row(markers()))));
        try (PreparedStatement select = connection.prepareStatement(sql)) {
            bind(select, ids);
            List<List<Object>> stored = new ArrayList<>();
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    List<Object> id = new ArrayList<>();
                    for (ColumnReference column : key) {
                        JdbcMapping type = column.getJdbcMapping();
                        id.add(type.convertToDomainValue(
                                type.getJdbcValueExtractor().extract(rows, id.size() + 1, session)));
                    }
                    stored.add(id);
                }
            }
            return stored;
        }
    }

    @SuppressWarnings("unchecked") // Hibernate's binder is a raw type.
    private void bind(PreparedStatement statement, Set<List<Object>> ids) throws SQLException {
        int position = 1;
        for (List<Object> id : ids) {
            for (int i = 0; i < key.size(); i++) {
                JdbcMapping type = key.get(i).getJdbcMapping();
                type.getJdbcValueBinder()
                        .bind(statement, type.convertToRelationalValue(id.get(i)), position++, session);
            }
        }
    }

    private String columns() {
        return key.stream().map(ColumnReference::getColumnExpression).collect(joining(","));
    }

    private String markers() {
        return String.join(",", nCopies(key.size(), "?"));
    }

    private String row(String values) {
        return key.size() == 1 ? values : "(" + values + ")";
    }
}
