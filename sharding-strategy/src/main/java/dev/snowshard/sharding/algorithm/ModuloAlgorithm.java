package dev.snowshard.sharding.algorithm;

import dev.snowshard.sharding.internal.placement.NaturalOrder;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@code SNOWSHARD_MODULO}: of n nodes in natural name order, a key goes to number {@code floorMod(key, n)}.
 *
 * <p>The property {@code divisor} divides the key first, rounding down. Where one column picks both the database and
 * the table, set it to the number of databases in the table's algorithm, or some tables may stay empty.
 */
public final class ModuloAlgorithm extends StatelessAlgorithm {
    private int divisor = 1;

    @Override
    public String getType() {
        return "SNOWSHARD_MODULO";
    }

    /** ShardingSphere binds tables only when this is equal for them. */
    @Override
    public Optional<String> getAlgorithmStructure(String dataNodePrefix, String shardingColumn) {
        return Optional.of(getType() + " " + divisor);
    }

    @Override
    void configure(Properties props) {
        divisor = new Props(props, List.of("divisor")).positive("divisor", 1);
    }

    @Override
    Placement placementOn(Set<String> nodes) {
        List<String> ordered = nodes.stream().sorted(NaturalOrder.NAMES).toList();
        long period = (long) divisor * ordered.size();
        return key -> ordered.get((int) (floorMod(key, period) / divisor));
    }

    private static long floorMod(@Nullable Object key, long period) {
        return key instanceof Long || key instanceof Integer
                ? Math.floorMod(((Number) key).longValue(), period)
                : Keys.wholeNumber(key).mod(BigInteger.valueOf(period)).longValue();
    }
}
