package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.catalog.Schema;
import dev.snowshard.sharding.internal.catalog.Table;
import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.dialect.Trait;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for the statements of a migration on one shard, how much has to be proved before they may run there. A
 * migration runs on every shard in turn, the home shard first, and sees that shard's rows only.
 */
public final class MigrationCheck {

    private static final Pattern VERSIONED_COMMENT = Pattern.compile("(?s)/\\*!\\d*(.*?)\\*/");

    private static final Set<String> BEFORE_TABLE = Set.of("from", "join", "into", "update", "table", "call");

    private final String shard;
    private final Role role;
    private final boolean stamped;
    private final Dialect dialect;
    private final Topology topology;
    private final Jdbc.Step keepMovesOut;
    private final Map<String, StatementClock> times;
    private @Nullable StatementClock stopped;
    private @Nullable String readAtHome;
    private @Nullable Catalog catalog;

    /** What a shard is to the cluster while it is migrated. */
    public enum Role {
        /** It is new, and replays what the others have applied. The rows that this gives its sharded tables are deleted. */
        REPLAYING,
        /** It takes no statements yet, and a rebalance will replace its copies. */
        SPARE,
        /** It has all the rows, and so is the one database. */
        ALONE,
        /** It is the home shard of a cluster whose sharded tables are still empty. */
        EMPTY_HOME,
        /** It has some of the rows. */
        ONE_OF_SEVERAL;

        public static Role in(Topology topology, String shard) {
            return !topology.serving().contains(shard)
                    ? SPARE
                    : topology.serving().size() == 1 ? ALONE : ONE_OF_SEVERAL;
        }
    }

    /**
     * @param stamped whether an earlier start has made the shard part of the cluster
     * @param topology with the rules as stored or as configured, so their names may be spelled loosely
     * @param keepMovesOut called before a statement changes rows that a rebalance would move
     * @param times of the statements that read the clock, shared by the checks of all shards
     */
    public MigrationCheck(
            String shard,
            Role role,
            boolean stamped,
            Dialect dialect,
            Topology topology,
            Jdbc.Step keepMovesOut,
            Map<String, StatementClock> times) {
        this.times = times;
        this.stamped = stamped;
        this.shard = shard;
        this.role = role;
        this.dialect = dialect;
        this.topology = topology;
        this.keepMovesOut = keepMovesOut;
    }

    /** Whether to run the statement on this shard, or to pass over it. Refuses one that could act otherwise than on one database. */
    public boolean runs(String sql, Connection connection) throws SQLException {
        if (role == Role.REPLAYING) {
            return true;
        }
        if (stopped != null) {
            stopped.restart(connection);
            stopped = null;
        }
        boolean runs = true;
        for (Tokens statement : statementsOf(sql, connection)) {
            try {
                runs &= runs(statement, connection);
            } catch (Refusal refusal) {
                throw refusal.on(ruledAmong(statement.names(0, statement.size())));
            }
        }
        return runs;
    }

    /**
     * Refuses a statement of a script before any of the script has run, where that does not depend on what the script will
     * have changed by then. Each statement is still checked when its turn comes.
     */
    public void rehearse(String sql, Connection connection) throws SQLException {
        if (role != Role.ONE_OF_SEVERAL && role != Role.EMPTY_HOME) {
            return;
        }
        Schema schema = catalog(connection).schema();
        for (Tokens statement : statementsOf(sql, connection)) {
            List<String> ruled = ruledAmong(statement.names(0, statement.size()));
            try {
                if (role == Role.EMPTY_HOME || schema.tables().keySet().containsAll(ruled)) {
                    prove(statement, catalogOf(new Schema(dialect, schema.tables(), List.of())), true);
                }
            } catch (Refusal refusal) {
                throw refusal.on(ruled);
            }
        }
    }

    private List<Tokens> statementsOf(String sql, Connection connection) throws SQLException {
        var text = new Tokens(sql, dialect);
        // A dump wraps whole statements in comments that MySQL runs.
        Tokens tokens =
                text.hideSql() ? new Tokens(VERSIONED_COMMENT.matcher(sql).replaceAll(" $1 "), dialect) : text;
        // Liquibase puts the shard's own database before each table.
        var plain = new StringBuilder(tokens.sql());
        for (int i = tokens.size() - 3; i >= 0; i--) {
            if (tokens.are(i + 1, ".")
                    && !tokens.are(i - 1, ".")
                    && tokens.name(i).equalsIgnoreCase(connection.getCatalog())
                    && (BEFORE_TABLE.contains(tokens.word(i - 1))
                            || tokens.are(i + 3, ".")
                            || ruleOf(tokens.name(i + 2)).isPresent())) {
                plain.delete(tokens.start(i), tokens.start(i + 2));
            }
        }
        Tokens own = plain.length() == tokens.sql().length() ? tokens : new Tokens(plain.toString(), dialect);
        return ProgramBody.definedBy(own) != null ? List.of(own) : ProgramBody.split(own);
    }

    private boolean runs(Tokens statement, Connection connection) throws SQLException {
        if (statement.are(0, "prepare") && dialect.has(Trait.PREPARES_TEXT)) {
            String prepared =
                    Jdbc.text(connection, "select " + statement.text(statement.find(0, "from") + 1, statement.size()));
            var tokens = new Tokens(prepared, dialect);
            if (role == Role.ONE_OF_SEVERAL
                    && tokens.contain("?")
                    && !ruledAmong(StatementEffect.of(tokens).tables()).isEmpty()) {
                throw new Refusal(
                        "the variables of EXECUTE ... USING can have another value on each shard",
                        "Write the values into the statement");
            }
            return runs(prepared, connection);
        }
        StatementEffect change = StatementEffect.of(statement);
        boolean changesRows = !ruledAmong(change.tables()).isEmpty() || statement.are(0, "call");
        if (topology.move() != null
                && (changesRows || removesRuledTable(statement))
                && (role != Role.SPARE || topology.involved().contains(shard))) {
            throw new Refusal(
                    "a rebalance is under way, and a migration would change the moving rows and their copies apart",
                    "Let the rebalance finish or cancel it, then start again");
        }
        boolean addsShardedRows = change.kind() == StatementEffect.Kind.INSERT
                && change.tables().stream()
                        .flatMap(table -> ruleOf(table).stream())
                        .anyMatch(TableRule::sharded);
        if (role == Role.SPARE
                || (addsShardedRows
                        && topology.map().shards().size() == 1
                        && topology.map().slotsOn(shard) == 0)) {
            return !addsShardedRows;
        }
        if (changesRows) {
            keepMovesOut.run();
        }
        if (mayMeetRows(statement)) {
            prove(statement, catalog(connection), false);
        }
        if (role == Role.ONE_OF_SEVERAL) {
            checkSameWay(statement, change.tables(), changesRows, connection);
            checkRenames(statement, connection);
            useOneTime(statement, connection);
        }
        if (!statement.verb().matches("select|insert|update|delete|set|show")) {
            catalog = null;
        }
        return true;
    }

    /** False for DDL that names no table with a rule and runs no query, which so needs no look at the schema. */
    private boolean mayMeetRows(Tokens statement) {
        return !statement.word(0).matches("create|alter|drop|show|comment")
                || statement.contain("select")
                || statement.contain("as", "table")
                || ProgramBody.definedBy(statement) != null
                || (statement.are(0, "alter")
                        && !ruledAmong(statement.names(0, statement.size())).isEmpty());
    }

    /** What a migration has read from a table with no rule is true on the home shard only, so it must not steer changes to all. */
    private void checkSameWay(Tokens statement, Set<String> written, boolean changesRows, Connection connection)
            throws SQLException {
        if (readAtHome != null && (changesRows || removesRuledTable(statement))) {
            throw new Refusal(
                    "the migration has read " + readAtHome
                            + ", whose rows are on the home shard alone, and so could take another way on each shard",
                    "Make the change in a migration of its own, which does not depend on that table");
        }
        if (statement.word(0).matches("select|with|set|insert|update")) {
            Schema schema = catalog(connection).schema();

            for (String name : statement.names(0, statement.size())) {
                Table table = schema.tables().get(name);
                if (table != null && isHistory(table)) {
                    // The tool has recorded the end of a migration.
                    readAtHome = written.contains(name) ? null : readAtHome;
                } else if (table != null
                        && written.isEmpty()
                        && ruleOf(name).isEmpty()
                        && !statement.contain("information_schema")) {
                    readAtHome = name;
                }
            }
        }
    }

    private static boolean isHistory(Table table) {
        return Stream.of("installed_rank", "md5sum", "lockedby")
                .anyMatch(column -> table.column(column).isPresent());
    }

    private void checkRenames(Tokens statement, Connection connection) throws SQLException {
        for (int to = 3; to < statement.size() - 1 && statement.contain("rename"); to++) {
            boolean renamesTable = statement.are(0, "rename")
                    ? statement.are(to, "to")
                    : statement.are(to - 1, "rename") && statement.word(to).matches("to|as");
            int source = statement.are(0, "rename") ? to - 1 : 2;
            if (renamesTable
                    && ruleOf(statement.name(to + 1)).isPresent()
                    && ruleOf(statement.name(source)).isEmpty()
                    && catalog(connection).schema().tables().containsKey(statement.name(source))
                    && !Jdbc.text(connection, "select 1 from " + statement.text(source, source + 1) + " limit 1")
                            .isEmpty()) {
                throw new Refusal(
                        "each shard would bring its own rows of " + statement.name(source) + ", which has no rule",
                        "Rename it while it is empty, and insert the rows from the application");
            }
        }
    }

    /** A statement that reads the clock gets, on each shard, the time at which the home shard ran it. */
    private void useOneTime(Tokens statement, Connection connection) throws SQLException {
        if (dialect.has(Trait.SETTABLE_CLOCK)
                && !ruledAmong(statement.names(0, statement.size())).isEmpty()
                && ProgramBody.definedBy(statement) == null
                && new FunctionCalls(statement, new Schema(dialect, Map.of(), List.of()))
                        .has(KnownFunctions.Dependence.CLOCK)) {
            StatementClock clock = times.containsKey(statement.sql())
                    ? times.get(statement.sql())
                    : StatementClock.read(connection, dialect);
            times.put(statement.sql(), clock);
            clock.stop(connection);
            stopped = clock;
        }
    }

    private Catalog catalog(Connection connection) throws SQLException {
        if (catalog == null) {
            catalog = catalogOf(Schema.read(connection, dialect));
        }
        return catalog;
    }

    private void prove(Tokens statement, Catalog now, boolean rehearsing) throws SQLException {
        var proof = new MigrationProof(now, this::ruleOf);
        // A tool that has dropped every table, Snowshard's too, starts from nothing again.
        boolean wiped = stamped && !now.schema().tables().containsKey("snowshard_shard");
        if (role != Role.ALONE && (role == Role.EMPTY_HOME || wiped)) {
            proof.onEmptyTables(statement);
        } else if (role == Role.ALONE) {
            proof.onOneDatabase(statement);
        } else if (!rehearsing
                || new FunctionCalls(statement, now.schema())
                        .all().stream().noneMatch(call -> call.dependence() == KnownFunctions.Dependence.UNKNOWN)) {
            // The script may yet define a function that is unknown now.
            proof.onEachShard(statement);
        }
    }

    /** With the rules whose tables and keys exist at this point of the migrations. */
    private Catalog catalogOf(Schema schema) {
        Map<String, TableRule> rules = new HashMap<>();
        for (TableRule rule : topology.rules().values()) {
            schema.resolve(rule).filter(schema::fits).ifPresent(found -> rules.put(found.table(), found));
        }
        return new Catalog(new Topology(topology.home(), topology.map(), rules), schema);
    }

    private boolean removesRuledTable(Tokens tokens) {
        boolean removes = tokens.are(0, "drop", "table")
                || tokens.are(0, "rename")
                || (tokens.are(0, "alter") && tokens.contain("rename"));
        return removes && !ruledAmong(tokens.names(0, tokens.size())).isEmpty();
    }

    private List<String> ruledAmong(Set<String> names) {
        return names.stream().filter(name -> ruleOf(name).isPresent()).toList();
    }

    private Optional<TableRule> ruleOf(String table) {
        return Names.find(table, topology.rules().keySet()).map(topology.rules()::get);
    }
}
