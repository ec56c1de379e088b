package dev.snowshard.sharding.internal.planner;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.snowshard.sharding.internal.catalog.SlotFilter;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.Topology;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.syntax.Query;
import dev.snowshard.sharding.placement.Move;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a statement that runs on several shards from seeing a moving row twice. Each of its query blocks gets a
 * condition on the slots of its tables. One that an outer join may leave out needs none: it is colocated with one that has.
 */
final class OwnRows {
    /** Stands for a condition while the statement is planned. No user's text can be taken for it. */
    private static final String MARK = "'" + UUID.randomUUID() + ":";

    private final Map<Integer, Place> places = new HashMap<>();

    private record Place(Query.@Nullable Where where, List<Use> uses) {}

    private record Use(SlotColumn column, String written) {}

    /** @param before where the clause ends that WHERE follows, or would */
    void add(StatementText statement, int before, Query.@Nullable Where where, Scope scope) {
        List<Use> uses = new ArrayList<>();
        for (Scope.Source source : scope.sources()) {
            source.relation().fields().stream()
                    .filter(field -> source.table() != null
                            && field.origin() != null
                            && !field.origin().nullable())
                    .map(field -> new Use(
                            requireNonNull(field.origin()).column(),
                            source.written() + "."
                                    + statement
                                            .tokens()
                                            .dialect()
                                            .quote(requireNonNull(field.column())
                                                    .storedName())))
                    .min(Comparator.comparing(use -> use.column().strategy()))
                    .ifPresent(uses::add);
        }
        if (!uses.isEmpty()) {
            places.put(before, new Place(where, uses));
        }
    }

    /** The plan with the conditions added for the shard that has copies. The other shards run it as it is. */
    Plan applyTo(Plan plan, StatementAnalysis analysis, Function<String, Plan> planner) {
        Topology topology = analysis.catalog().topology();
        Move move = topology.move();
        if (move == null || places.isEmpty() || !topology.hasCopies(move.copyHolder())) {
            return plan;
        }
        String holder = move.copyHolder();
        var owned = new SlotFilter(
                analysis.catalog().schema().dialect(),
                topology.map().slots(),
                topology.map().slotsOf(holder));
        Map<String, String> conditions = new TreeMap<>();
        Plan marked = planner.apply(marked(analysis.statement(), owned, conditions));
        return new Plan.HideCopies(plan, holder, marked, Collections.unmodifiableMap(conditions));
    }

    private String marked(StatementText statement, SlotFilter owned, Map<String, String> conditions) {
        Map<Integer, String> insertions = new TreeMap<>(Comparator.reverseOrder());
        places.forEach((position, place) -> {
            String mark = MARK + position + "'";
            conditions.put(
                    mark,
                    place.uses().stream()
                            .map(use -> owned.on(use.column(), use.written()))
                            .collect(joining(" and ")));
            if (place.where() == null) {
                insertions.put(position, " where " + mark + " ");
            } else {
                insertions.put(place.where().condition().span().start(), " (");
                insertions.put(place.where().span().end(), ") and " + mark + " ");
            }
        });
        var sql = new StringBuilder(statement.tokens().sql());
        insertions.forEach(sql::insert);
        return sql.toString();
    }
}
