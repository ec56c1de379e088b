package dev.snowshard.sharding.internal.merge;

import static java.util.Objects.requireNonNull;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.ServerPreparedStatement;
import com.mysql.cj.jdbc.result.ResultSetImpl;
import com.mysql.cj.protocol.ValueDecoder;
import com.mysql.cj.protocol.a.MysqlBinaryValueDecoder;
import com.mysql.cj.protocol.a.MysqlTextValueDecoder;
import com.mysql.cj.protocol.a.result.ByteArrayRow;
import com.mysql.cj.protocol.a.result.ResultsetRowsStatic;
import com.mysql.cj.result.DefaultColumnDefinition;
import com.mysql.cj.result.Field;
import com.mysql.cj.result.Row;
import com.mysql.cj.util.LazyString;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The numbers of one part as the shards sent them. MySQL widens a BIT, a YEAR, a FLOAT or a small integer as it puts the
 * groups together, so a column that only passes such a part on gets the part's type and bytes back.
 */
final class OriginalValues {

    private final Field type;
    private final Map<BigDecimal, byte[]> bytesByNumber = new HashMap<>();

    OriginalValues(ResultSet parts, int column) throws SQLException {
        type = fieldsOf(parts)[column - 1];
    }

    void add(String number, byte[] bytes) {
        bytesByNumber.put(new BigDecimal(number).stripTrailingZeros(), bytes);
    }

    /** @param byColumn counted from 0 */
    static ResultSet restore(PreparedStatement statement, ResultSet finished, Map<Integer, OriginalValues> byColumn)
            throws SQLException {
        Field[] fields = fieldsOf(finished).clone();
        Map<Integer, OriginalValues> widened = new HashMap<>(byColumn);
        widened.entrySet()
                .removeIf(column -> column.getValue().type.getMysqlType() == fields[column.getKey()].getMysqlType());
        if (widened.isEmpty()) {
            return finished;
        }
        widened.forEach((column, original) -> fields[column] = original.named(fields[column]));
        ValueDecoder decoder = statement.isWrapperFor(ServerPreparedStatement.class)
                ? new MysqlBinaryValueDecoder()
                : new MysqlTextValueDecoder();
        List<Row> rows = new ArrayList<>();
        while (finished.next()) {
            byte[][] values = new byte[fields.length][];
            for (int i = 0; i < values.length; i++) {
                OriginalValues original = widened.get(i);
                values[i] = finished.getBytes(i + 1);
                if (original != null && values[i] != null) {
                    values[i] = requireNonNull(
                            original.bytesByNumber.get(new BigDecimal(finished.getString(i + 1)).stripTrailingZeros()));
                }
            }
            rows.add(new ByteArrayRow(values, null, decoder));
        }

        return new ResultSetImpl(
                new ResultsetRowsStatic(rows, new DefaultColumnDefinition(fields)),
                statement.getConnection().unwrap(JdbcConnection.class),
                null);
    }

    private Field named(Field label) {
        var none = new LazyString("");
        var name = new LazyString(label.getName());
        return new Field(
                none,
                none,
                none,
                name,
                name,
                type.getLength(),
                type.getMysqlTypeId(),
                type.getFlags(),
                type.getDecimals(),
                type.getCollationIndex(),
                type.getEncoding(),
                type.getMysqlType());
    }

    private static Field[] fieldsOf(ResultSet result) throws SQLException {
        return result.unwrap(ResultSetImpl.class).getColumnDefinition().getFields();
    }
}
