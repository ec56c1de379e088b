package dev.snowshard.sharding.move;

import org.jspecify.annotations.Nullable;

/** A rebalance was refused, or stopped. Every row is still found, and running it again carries on. */
public final class RebalanceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public RebalanceException(String problem, String fix) {
        this(problem, fix, null);
    }

    public RebalanceException(String problem, String fix, @Nullable Throwable cause) {
        super(problem + " " + fix, cause);
    }
}
