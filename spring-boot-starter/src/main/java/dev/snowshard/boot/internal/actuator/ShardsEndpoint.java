package dev.snowshard.boot.internal.actuator;

import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.move.ClusterStatus;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The cluster's status at {@code /actuator/shards}, once that is exposed. */
@Endpoint(id = "shards")
public final class ShardsEndpoint {
    private final Resharding resharding;

    public ShardsEndpoint(Resharding resharding) {
        this.resharding = resharding;
    }

    @ReadOperation
    public ClusterStatus status() {
        return resharding.status();
    }
}
