package dev.snowshard.sharding.internal.placement;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.placement.Move;
import dev.snowshard.sharding.placement.Move.Phase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides where rows live. The first start stores it, later starts obey it, and a move changes it.
 *
 * @param home the shard of the tables that have no rule
 * @param rules by table name
 * @param version rises by one with each change
 * @param move the move under way
 */
public record Topology(
        String home,
        SlotMap map,
        Map<String, TableRule> rules,
        long version,
        @Nullable Move move) {
    public Topology {
        rules = Map.copyOf(rules);
    }

    /** The first version. */
    public Topology(String home, SlotMap map, Map<String, TableRule> rules) {
        this(home, map, rules, 0, null);
    }

    /** The shards that take statements and hold the broadcast tables, the home shard first. */
    public List<String> serving() {
        Stream<String> moving = move == null || move.phase() == Phase.SEEDING
                ? Stream.empty()
                : Stream.of(move.source(), move.target());
        Stream<String> others = Stream.concat(map.shards().stream(), moving).sorted(NaturalOrder.NAMES);
        return Stream.concat(Stream.of(home), others).distinct().toList();
    }

    public Topology withRules(Map<String, TableRule> others) {
        return others.equals(rules) ? this : new Topology(home, map, others, version + 1, move);
    }

    public Topology begin(Move planned) {
        return then(map, inPhase(planned, serving().contains(planned.target()) ? Phase.COPYING : Phase.SEEDING));
    }

    /** The shard whose fence ends the move's phase: once that is above this version, {@link #next} holds. */
    public String gate() {
        Move current = requireNonNull(move);
        return switch (current.phase()) {
            case SEEDING -> home;
            case COPYING, CLEANING -> current.source();
            case UNDOING -> current.target();
        };
    }

    public Topology next() {
        Move current = requireNonNull(move);
        return switch (current.phase()) {
            case SEEDING -> then(map, inPhase(current, Phase.COPYING));
            case COPYING -> then(map.after(current), inPhase(current, Phase.CLEANING));
            case CLEANING, UNDOING -> then(map, null);
        };
    }

    /** The move under way, unless it has switched or been cancelled. */
    public @Nullable Move unswitched() {
        return move == null || move.phase() == Phase.CLEANING || move.phase() == Phase.UNDOING ? null : move;
    }

    /** This with its {@link #unswitched} move given up. */
    public Topology cancelled() {
        Move current = requireNonNull(unswitched());
        return then(map, current.phase() == Phase.SEEDING ? null : inPhase(current, Phase.UNDOING));
    }

    private Topology then(SlotMap nextMap, @Nullable Move nextMove) {
        return new Topology(home, nextMap, rules, version + 1, nextMove);
    }

    /** The shards whose fences the move may raise. */
    public List<String> involved() {
        return move == null
                ? List.of()
                : Stream.of(home, move.source(), move.target()).distinct().toList();
    }

    /** Whether the shard may have rows of slots that it does not own. */
    public boolean hasCopies(String shard) {
        return move != null
                && move.phase() != Phase.SEEDING
                && move.copyHolder().equals(shard);
    }

    /** Whether a snapshot of the shard, taken under this version, gives the same answers under a later one. */
    public boolean snapshotServes(Topology later, String shard) {
        return map.slotsOf(shard).equals(later.map.slotsOf(shard)) && (later.hasCopies(shard) || !hasCopies(shard));
    }

    private static Move inPhase(Move step, Phase phase) {
        return new Move(step.source(), step.target(), step.slots(), phase);
    }
}
