package dev.snowshard.sharding.fence;

import java.util.List;

/**
 * A running application, as it announces itself on the home shard. A rebalance only checks beforehand that each knows
 * the shards: no row's safety rests on this list.
 *
 * @param process as {@code pid@host}
 * @param shards those in its settings
 */
public record Instance(String id, String process, List<String> shards) {}
