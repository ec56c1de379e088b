package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.syntax.Refusal;
import dev.snowshard.sharding.internal.syntax.Tokens;

import dev.snowshard.sharding.placement.TableRule;
import dev.snowshard.sharding.placement.Topology;
import dev.snowshard.sharding.refusal.Names;
import dev.snowshard.sharding.schema.Dialect;
import dev.snowshard.sharding.schema.Jdbc;
import dev.snowshard.sharding.schema.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for the statements of a migration on one shard, how much has to be proved before they may run there. A
 * migration runs on every shard in turn, the home shard first, and sees that shard's rows only.
 */
public final class MigrationCheck {

    private static final Pattern VERSIONED_COMMENT = Pattern.compile("(?s)/\\*!\\d*(.*?)\\*/");

    private final String shard;
    private final Role role;
    private final boolean stamped;
    private final Dialect dialect;
    private final Topology topology;
    private final Jdbc.Step keepMovesOut;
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
     */
    public MigrationCheck(
            String shard, Role role, boolean stamped, Dialect dialect, Topology topology, Jdbc.Step keepMovesOut) {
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
        var text = new Tokens(sql, dialect);
        // A dump wraps whole statements in comments that MySQL runs.
        Tokens tokens =
                text.hideSql() ? new Tokens(VERSIONED_COMMENT.matcher(sql).replaceAll(" $1 "), dialect) : text;
        boolean runs = true;
        for (Tokens statement : ProgramBody.definedBy(tokens) != null ? List.of(tokens) : ProgramBody.split(tokens)) {
            try {
                runs &= runs(statement, connection);
            } catch (Refusal refusal) {
                throw refusal.on(ruledAmong(statement.names(0, statement.size())));
            }
        }
        return runs;
    }

    private boolean runs(Tokens statement, Connection connection) throws SQLException {
        if (statement.are(0, "prepare") && !dialect.h2()) {
            String prepared =
                    Jdbc.text(connection, "select " + statement.text(statement.find(0, "from") + 1, statement.size()));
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
            prove(statement, connection);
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

    private void prove(Tokens statement, Connection connection) throws SQLException {
        Catalog now = catalog != null ? catalog : catalogOf(Schema.read(connection, dialect));
        catalog = now;
        var proof = new MigrationProof(now, this::ruleOf);
        // A tool that has dropped every table, Snowshard's too, starts from nothing again.
        boolean wiped = stamped && !now.schema().tables().containsKey("snowshard_shard");
        if (role != Role.ALONE && (role == Role.EMPTY_HOME || wiped)) {
            proof.onEmptyTables(statement);
        } else if (role == Role.ALONE) {
            proof.onOneDatabase(statement);
        } else {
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
