package dev.snowshard.sharding.algorithm;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.shardingsphere.infra.datanode.DataNodeInfo;
import org.apache.shardingsphere.infra.spi.type.typed.TypedSPILoader;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.spi.ShardingAlgorithm;

/** Loads and calls the algorithms as ShardingSphere does. */
final class Algorithms {
    private static final DataNodeInfo UNUSED = new DataNodeInfo("", 1, '0');

    private Algorithms() {}

    static StatelessAlgorithm modulo(String... namesAndValues) {
        return load("SNOWSHARD_MODULO", namesAndValues);
    }

    static StatelessAlgorithm ring(String... namesAndValues) {
        return load("SNOWSHARD_RING", namesAndValues);
    }

    static String route(StatelessAlgorithm algorithm, Collection<String> nodes, Comparable<?> key) {
        return algorithm.doSharding(nodes, new PreciseShardingValue<>("post", "board_id", UNUSED, key));
    }

    static Set<String> nodes(String format, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> String.format(format, i))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static StatelessAlgorithm load(String type, String... namesAndValues) {
        var props = new Properties();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            props.setProperty(namesAndValues[i], namesAndValues[i + 1]);
        }
        return (StatelessAlgorithm) TypedSPILoader.getService(ShardingAlgorithm.class, type, props);
    }
}
