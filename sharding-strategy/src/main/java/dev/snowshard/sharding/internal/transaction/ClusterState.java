package dev.snowshard.sharding.internal.transaction;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.topology.TopologyFollower;
import dev.snowshard.sharding.sql.Plan;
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

    /** The plan of a statement that only asks the server about itself before the start has finished, else null. */
    @Nullable
    Plan planDuringStart(String sql);
}
