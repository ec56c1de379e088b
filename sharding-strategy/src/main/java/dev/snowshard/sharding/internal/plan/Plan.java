package dev.snowshard.sharding.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.Column;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one SQL text runs, whatever its values are. Its text form is a tree with one node on each line. */
public sealed interface Plan {

    /**
     * Sends SQL to shards.
     *
     * @param writes whether it changes or locks rows
     * @param shards null for those of the keys of the {@link IfOneKey} above it
     */
    record Send(Spread spread, boolean writes, @Nullable List<String> shards, SqlText sql) implements Plan {}

    /**
     * Chooses by how many different keys the values give. Keys are compared by value, never by slot or shard, so a refusal
     * does not depend on where they happen to land.
     *
     * @param covering the proof's anchors that each confine the whole statement
     * @param rowKeys the columns of which each value names at most one row of the result
     */
    record IfOneKey(
            KeyProof proof, List<KeyProof.Anchor> covering, Set<SlotColumn> rowKeys, Send oneKey, Plan otherwise)
            implements Plan {}

    /** Interleaves the shards' sorted rows. The added value of a limit is the offset and the count together. */
    record MergeRows(
            Send rows,
            List<SortKey> order,
            @Nullable Value offset,
            @Nullable Value count) implements Plan {}

    /** Gathers each shard's parts of the groups, and has one shard finish the statement over them. */
    record MergeGroups(Send parts, PartLayout layout, SqlText finish) implements Plan {}

    /**
     * Sends each new row to its key's shard, and refuses one that a later lookup by key or id would not find there.
     *
     * @param columns the key, then the id where it carries the slot
     * @param adjusted those columns, where MySQL would cut a value that does not fit one and not reject it; else empty
     * @param head the statement up to its first row
     */
    record InsertRows(
            Spread spread,
            List<SlotColumn> columns,
            List<Column> adjusted,
            SqlText whole,
            SqlText head,
            List<NewRow> rows,
            SqlText tail)
            implements Plan {}

    /** One row of VALUES, with a value for each of its insert's columns. */
    record NewRow(List<Value> keys, SqlText sql) {}

    /** An update that changes no row whose key differs from the one it assigns. If it changed none, the probe tells whether that was why. */
    record KeepKey(Plan update, SqlText probe, Refuse changesKey) implements Plan {}

    /** Runs a plan only if these values are as needed. */
    record Require(Need need, List<Value> values, Refuse otherwise, Plan then) implements Plan {}

    /** What a {@link Require} asks of each of its values. */
    enum Need {
        /** Neither null nor 0, for which AUTO_INCREMENT would count. */
        OWN_NUMBER,
        ZERO,
        /** Words with no operator that can take a matching row's relevance below zero. */
        NO_NEGATIVE_WEIGHT
    }

    /**
     * Keeps a statement on several shards from seeing a moving row twice.
     *
     * @param marked what the shard with the copies runs, once each mark is replaced by its condition on the slots
     */
    record HideCopies(Plan plan, String holder, Plan marked, Map<String, String> conditions) implements Plan {}

    /** The reason and the fix. */
    record Refuse(Set<String> tables, String why, String fix) implements Plan {
        public StatementRefusedException exception() {
            return new StatementRefusedException(tables, why, fix);
        }
    }

    default String print() {
        return switch (this) {
            case Send send ->
                node("Send %s to %s: %s"
                        .formatted(
                                send.spread(), send.shards() == null ? "the keys' shards" : send.shards(), send.sql()));
            case IfOneKey choice ->
                node(
                        "IfOneKey "
                                + choice.proof().anchors().stream()
                                        .map(KeyProof.Anchor::pins)
                                        .toList(),
                        choice.oneKey(),
                        choice.otherwise());
            case MergeRows merge ->
                node(
                        "MergeRows by %s%s%s"
                                .formatted(
                                        merge.order(),
                                        merge.offset() == null ? "" : " offset " + merge.offset(),
                                        merge.count() == null ? "" : " limit " + merge.count()),
                        merge.rows());
            case MergeGroups merge -> node("MergeGroups: " + merge.finish(), merge.parts());
            case InsertRows insert ->
                node("InsertRows by %s = %s"
                        .formatted(
                                insert.columns(),
                                insert.rows().stream().map(NewRow::keys).toList()));
            case KeepKey keep -> node("KeepKey, or find with: " + keep.probe(), keep.update(), keep.changesKey());
            case Require require ->
                node(
                        "Require %s of %s".formatted(require.need(), require.values()),
                        require.then(),
                        require.otherwise());
            case HideCopies hide ->
                node(
                        "HideCopies on %s: %s"
                                .formatted(hide.holder(), hide.conditions().values()),
                        hide.plan());
            case Refuse refuse -> node("Refuse: " + refuse.why());
        };
    }

    private static String node(String line, Plan... children) {
        return line + "\n"
                + Stream.of(children).map(child -> child.print().indent(2)).collect(joining());
    }
}
