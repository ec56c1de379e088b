package dev.snowshard.sharding.placement;

import java.util.List;

/** Slots on their way from one shard to another. */
public record Move(String source, String target, List<Integer> slots, Phase phase) {
    /** A move seeds if its target is new, copies, and then either cleans or, if it is cancelled, undoes. */
    public enum Phase {
        /** The broadcast tables are copied from the home shard to a target that takes no statements yet. */
        SEEDING,
        /** The source owns the slots, and the target has copies of their rows. */
        COPYING,
        /** The target owns the slots, and the source's old copies are being deleted. */
        CLEANING,
        /** The source keeps the slots, and the target's copies are being deleted. */
        UNDOING
    }

    public Move {
        slots = List.copyOf(slots);
    }

    /** The shard that may have rows of slots that it does not own. */
    public String copyHolder() {
        return phase == Phase.CLEANING ? source : target;
    }

    @Override
    public String toString() {
        return "%d slots from %s to %s".formatted(slots.size(), source, target);
    }
}
