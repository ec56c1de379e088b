package dev.snowshard.sharding.internal.topology;

import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;

/** Refuses a CRaC checkpoint until it is lifted. CRaC holds it weakly, so its owner has to keep it. */
final class CheckpointRefusal implements Resource {
    private volatile boolean lifted;

    private CheckpointRefusal() {}

    static CheckpointRefusal register() {
        var refusal = new CheckpointRefusal();
        Core.getGlobalContext().register(refusal);
        return refusal;
    }

    void lift() {
        lifted = true;
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) {
        if (!lifted) {
            throw new IllegalStateException(
                    "A checkpoint cannot be taken while a sharded DataSource is open: the restored processes would share"
                            + " one instance id, and a rebalance could not tell them apart. Take it before the DataSource"
                            + " opens or after it closes, or shorten the start with the JDK's AOT cache instead.");
        }
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) {}
}
