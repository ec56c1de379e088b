package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.route.Parameter;
import dev.snowshard.sharding.internal.route.Route;
import dev.snowshard.sharding.internal.topology.TopologyFollower;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What start-up has settled. Asking for it may finish the start. */
public interface ClusterState {
    String home();

    Dialect dialect();

    Recovery recovery();

    TopologyFollower views();

    /** The shards that take statements, the home shard first. */
    List<String> serving();

    /** The route of a statement that only asks the server about itself before the start has finished, else null. */
    @Nullable
    Route routeDuringStart(String sql, List<Parameter> parameters);
}
