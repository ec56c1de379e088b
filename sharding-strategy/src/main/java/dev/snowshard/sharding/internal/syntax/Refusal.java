package dev.snowshard.sharding.internal.syntax;

import dev.snowshard.sharding.refusal.StatementRefusedException;
import java.util.Collection;

/** Why a statement cannot run, and what to write instead. The planner adds the statement's tables. */
public final class Refusal extends RuntimeException {
    public static final String EACH_SHARD = "run it on each shard with Shards.onEach";
    public static final String ONE_KEY =
            "Confine it to one key with an equality on the key or the id, or " + EACH_SHARD;

    private static final long serialVersionUID = 1L;

    private final String why;
    private final String fix;

    public Refusal(String why, String fix) {
        super(why, null, false, false);
        this.why = why;
        this.fix = fix;
    }

    /** For a feature that is only right when one shard has all the rows. */
    public static Refusal acrossShards(String why) {
        return new Refusal(why, ONE_KEY);
    }

    public String fix() {
        return fix;
    }

    public StatementRefusedException on(Collection<String> tables) {
        return new StatementRefusedException(tables, why, fix);
    }
}
