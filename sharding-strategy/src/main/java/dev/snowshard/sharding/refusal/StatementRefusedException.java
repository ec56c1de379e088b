package dev.snowshard.sharding.refusal;

import java.sql.SQLFeatureNotSupportedException;
import java.util.Collection;
import java.util.TreeSet;

/**
 * The shards could not give the answer that one database would give, so the statement changed nothing. Spring
 * translates it to {@code InvalidDataAccessResourceUsageException} under JPA, and to {@code
 * InvalidDataAccessApiUsageException} under {@code JdbcTemplate}.
 */
public final class StatementRefusedException extends SQLFeatureNotSupportedException {
    private static final long serialVersionUID = 1L;

    private final TreeSet<String> tables;
    private final String why;
    private final String fix;

    public StatementRefusedException(Collection<String> tables, String why, String fix) {
        super("Snowshard refused a statement" + on(tables) + ": " + why + ". " + fix + ".", "42000");
        this.tables = new TreeSet<>(tables);
        this.why = why;
        this.fix = fix;
    }

    /** The reason, as part of a sentence. */
    public String why() {
        return why;
    }

    /** The same with one more sentence of advice. */
    public StatementRefusedException adding(String advice) {
        return new StatementRefusedException(tables, why, fix + ". " + advice);
    }

    /** What to do instead. */
    public String fix() {
        return fix;
    }

    private static String on(Collection<String> tables) {
        return tables.isEmpty() ? "" : " on " + String.join(", ", new TreeSet<>(tables));
    }
}
