package dev.snowshard.sharding.internal.route;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.internal.placement.KeyRouter;
import dev.snowshard.sharding.internal.placement.SlotColumn;
import dev.snowshard.sharding.internal.placement.SlotMap;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.plan.KeyProof;
import dev.snowshard.sharding.internal.plan.KeyProof.Anchor;
import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the keys that confine a statement among its values, and their shards. */
final class KeyRouting {

    private final SlotMap map;
    private final List<String> owners;
    private final Supplier<KeyRouter> router;

    /** A value in the form by which its strategy places it. */
    record Key(Strategy strategy, Comparable<?> value) {}

    /** The keys, each with its column, and the anchor that gave them where one did alone. */
    record Found(Map<Key, SlotColumn> keys, @Nullable Anchor anchor) {}

    KeyRouting(SlotMap map, Supplier<KeyRouter> router) {
        this.map = map;
        this.router = router;
        owners = map.shards();
    }

    /** The fewest keys that confine the statement, or null where none do. */
    @Nullable
    Found find(Plan.IfOneKey choice, List<Parameter> values) {
        Found found = null;
        for (Anchor anchor : choice.covering()) {
            Map<Key, SlotColumn> keys = keys(anchor, values);
            if (keys != null && keys.size() <= 1) {
                return new Found(keys, anchor);
            }
            if (keys != null && (found == null || keys.size() < found.keys().size())) {
                found = new Found(keys, anchor);
            }
        }
        Map<Key, SlotColumn> shared = choice.proof().anchors().size() > 1 ? sharedKey(choice.proof(), values) : null;
        return shared != null ? new Found(shared, null) : found;
    }

    /**
     * Binds null for the keys of other shards, so that each looks up only its own. Neither matches a row there, and an
     * anchor is never under a NOT. The text stays the same, and so stays prepared.
     */
    Route withOwnKeys(Route route, Found found, List<Parameter> values) {
        var shards = new IdentityHashMap<Parameter, String>();
        for (KeyProof.Pin pin : requireNonNull(found.anchor()).pins()) {
            Object value = Parameter.valueOf(pin.value(), values);
            if (pin.value() instanceof Value.Bound(int index) && value != null) {
                shards.put(
                        values.get(index),
                        map.shardOf(pin.column()
                                .strategy()
                                .slotOf(requireNonNull(pin.column().type().keyOf(value)), map.slots())));
            }
        }
        return route.withSteps(route.steps().stream()
                .map(step -> new Route.Step(
                        step.shard(),
                        step.sql(),
                        step.parameters().stream()
                                .map(value ->
                                        shards.getOrDefault(value, step.shard()).equals(step.shard())
                                                ? value
                                                : Parameter.NULL)
                                .toList()))
                .toList());
    }

    /** One key that several anchors agree on, as in a UNION whose every branch names the same board. */
    private static @Nullable Map<Key, SlotColumn> sharedKey(KeyProof proof, List<Parameter> values) {
        long keyless = 0;
        Map<Key, Long> usesByKey = new LinkedHashMap<>();
        Map<Key, SlotColumn> columns = new HashMap<>();
        for (Anchor anchor : proof.anchors()) {
            Map<Key, SlotColumn> keys = keys(anchor, values);
            if (keys != null && keys.isEmpty()) {
                keyless |= anchor.uses();
            } else if (keys != null && keys.size() == 1) {
                usesByKey.merge(keys.keySet().iterator().next(), anchor.uses(), (one, other) -> one | other);
                columns.putAll(keys);
            }
        }
        for (Map.Entry<Key, Long> anchored : usesByKey.entrySet()) {
            if (proof.leadsToAll(anchored.getValue() | keyless)) {
                return Map.of(anchored.getKey(), requireNonNull(columns.get(anchored.getKey())));
            }
        }
        return proof.leadsToAll(keyless) ? Map.of() : null;
    }

    /** Null when a value could match any key. A null value matches none. */
    private static @Nullable Map<Key, SlotColumn> keys(Anchor anchor, List<Parameter> values) {
        Map<Key, SlotColumn> keys = new HashMap<>();
        for (KeyProof.Pin pin : anchor.pins()) {
            Object value = Parameter.valueOf(pin.value(), values);
            if (value != null) {
                Comparable<?> key = pin.column().type().keyOf(value);
                if (key == null) {
                    return null;
                }
                keys.put(new Key(pin.column().strategy(), key), pin.column());
            }
        }
        return keys;
    }

    List<String> shardsOf(Found found) {
        if (found.keys().size() == 1) {
            Map.Entry<Key, SlotColumn> only = found.keys().entrySet().iterator().next();
            return router.get().shardsOf(only.getValue(), List.of(only.getKey().value()));
        }
        Map<SlotColumn, List<Comparable<?>>> byColumn = new HashMap<>();
        found.keys()
                .forEach((key, column) ->
                        byColumn.computeIfAbsent(column, _ -> new ArrayList<>()).add(key.value()));
        Set<String> shards = new HashSet<>();
        byColumn.forEach((column, keys) -> shards.addAll(router.get().shardsOf(column, keys)));
        return owners.stream().filter(shards::contains).toList();
    }
}
