package dev.snowshard.sharding.algorithm;

import static dev.snowshard.sharding.algorithm.Algorithms.nodes;
import static dev.snowshard.sharding.algorithm.Algorithms.ring;
import static dev.snowshard.sharding.algorithm.Algorithms.route;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.snowshard.sharding.internal.placement.KeyHash;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RingAlgorithmTest {
    @ParameterizedTest
    @EnumSource
    void aKeyGoesToTheNextPointClockwise(KeyHash hash) {
        Set<String> nodes = nodes("s%d", 3);
        var points = new TreeMap<Long, String>();
        List<String> keys = new ArrayList<>(nodes("key%d", 2000));
        for (String node : nodes) {
            for (int i = 0; i < 4; i++) {
                points.put(hash.position(node + "#" + i), node);
                keys.add(node + "#" + i);
            }
        }
        assertThat(keys).as("some key wraps around").anyMatch(key -> hash.position(key) > points.lastKey());

        var algorithm = ring("hash", hash.name(), "virtual-nodes", "4");
        for (String key : keys) {
            var next = points.ceilingEntry(hash.position(key));
            assertThat(route(algorithm, nodes, key)).isEqualTo((next == null ? points.firstEntry() : next).getValue());
        }
    }

    /** Stored rows depend on this. The expected nodes come from a separate implementation in Python. */
    @Test
    void defaultPlacementNeverChanges() {
        assertThat(String.join("", place(ring(), nodes("s%d", 4), 24)))
                .isEqualTo("s3s3s1s3s0s2s1s0s0s1s3s0s1s0s1s0s0s1s2s0s2s2s3s3");
    }

    @ParameterizedTest
    @CsvSource({
        "crc32, ds%d, 16",
        "crc32, orders_%02d, 16",
        "crc32, db-%d.eu.example, 11",
        "time33, ds%d, 16",
        "time33, orders_%02d, 16",
        "time33, db-%d.eu.example, 11"
    })
    void theFullestNodeIsWithinSixPercentOfTheMean(String hash, String format, int count) {
        Map<String, Long> load = load(place(ring("hash", hash), nodes(format, count), 1_000_000));

        assertThat(load).hasSize(count);
        assertThat((double) Collections.max(load.values())).isLessThanOrEqualTo(1.06 * 1_000_000 / count);
    }

    @ParameterizedTest
    @EnumSource
    void addingOrRemovingAnyNodeMovesOnlyItsKeys(KeyHash hash) {
        var algorithm = ring("hash", hash.name(), "virtual-nodes", "256");
        Set<String> all = nodes("s%d", 12);
        List<String> with = place(algorithm, all, 5000);
        for (String node : all) {
            Set<String> others = new HashSet<>(all);
            others.remove(node);
            List<String> without = place(algorithm, others, 5000);

            assertThat(IntStream.range(0, with.size())
                            .filter(key -> !with.get(key).equals(without.get(key)))
                            .mapToObj(with::get))
                    .containsOnly(node);
        }
    }

    @ParameterizedTest
    @EnumSource
    void collidingPointsGoToTheSameNodeInAnyOrder(KeyHash hash) {
        Map<Long, String> seen = new HashMap<>();
        String second;
        String first;
        do {
            second = "s" + seen.size();
            first = seen.put(hash.position(second + "#0"), second);
        } while (first == null);
        String onThePoint = first + "#0";
        String winner = Collections.min(List.of(first, second));

        for (List<String> order :
                List.of(List.of(first, second), List.of(second, first), List.of("a", second, "z", first))) {
            assertThat(route(ring("hash", hash.name(), "virtual-nodes", "1"), order, onThePoint))
                    .isEqualTo(winner);
        }
        String loser = Collections.max(List.of(first, second));
        assertThat(route(ring("hash", hash.name(), "virtual-nodes", "1"), List.of("a", loser, "z"), onThePoint))
                .isEqualTo(loser);
    }

    @Test
    void aNodesShareFollowsItsWeight() {
        Map<String, Long> load = load(place(ring("weights", "s0=1, S1=3, elsewhere=9"), nodes("s%d", 2), 100_000));

        assertThat(load.get("s0")).isCloseTo(25_000, withinPercentage(5));
    }

    @Test
    void oneKeySpreadsOverDatabasesAndTablesIndependently() {
        var algorithm = ring();
        List<String> databases = place(algorithm, nodes("ds%d", 2), 100_000);
        List<String> tables = place(algorithm, nodes("t%d", 2), 100_000);

        Map<String, Long> load = load(IntStream.range(0, 100_000)
                .mapToObj(key -> databases.get(key) + tables.get(key))
                .toList());
        assertThat(load.values()).hasSize(4).allSatisfy(n -> assertThat(n).isCloseTo(25_000, withinPercentage(6)));
    }

    @Test
    void propertiesAreReadInAnyCase() {
        assertThat(place(ring("HASH", " Time33", "virtualNodes", "7"), nodes("s%d", 4), 200))
                .isEqualTo(place(ring("hash", "time33", "virtual-nodes", "7"), nodes("s%d", 4), 200))
                .isNotEqualTo(place(ring("hash", "time33"), nodes("s%d", 4), 200));
        assertThatThrownBy(() -> ring("virtual-nodes", "7", "VIRTUAL_NODES", "8"))
                .hasMessageContaining("'virtual-nodes' is set twice, in different spellings. Keep one");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            virtual-node  | 10         | no property 'virtual-node'. Use one of [hash, virtual-nodes, weights
            hash          | md5        | 'hash' is 'md5'. Use one of [crc32, time33]
            identify-by   | %s         | 'identify-by' is '%s'. Use one of [name, suffix]
            virtual-nodes | 0          | 'virtual-nodes' is '0'. Use a whole number from 1
            virtual-nodes | 9999999999 | 'virtual-nodes' is '9999999999'. Use a whole number from 1
            virtual-nodes | 5000000    | at most 4194304 points, and 5000000 were asked for. Lower 'virtual-nodes'
            weights       | s0=1000    | at most 4194304 points, and 8192000 were asked for
            weights       | s0=1.5     | 'weights' of s0 is '1.5'. Use a whole number from 1
            weights       | s0=-1      | 'weights' of s0 is '-1'. Use a whole number from 1
            weights       | 1, 2       | 'weights' has the entry '1'. Write a map from node to number
            weights       | s0=1, S0=2 | 'weights' names S0 twice. Keep one
            """)
    void refusesABadPropertyAtStart(String name, String value, String message) {
        assertThatThrownBy(() -> ring(name, value)).hasMessageContainingAll("SNOWSHARD_RING", message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            weights       | s0=1, sl=2 | s0 s1     | 'weights' names [s0, sl] but not s1. Give every node a weight
            virtual-nodes | 3000000    | s0 s1     | at most 4194304 points, and 6000000 were asked for
            identify-by   | suffix     | s0 spare  | spare does not end in a number. Rename it, or use 'name'
            identify-by   | suffix     | eu_1 us_1 | eu_1 and us_1 are both known as '1' on the ring. Rename one
            """)
    void refusesNodesThatDoNotFitTheProperties(String name, String value, String nodes, String message) {
        var algorithm = ring(name, value);

        assertThatThrownBy(() -> route(algorithm, List.of(nodes.split(" ")), 1)).hasMessageContaining(message);
    }

    private static List<String> place(StatelessAlgorithm algorithm, Collection<String> nodes, int keys) {
        return LongStream.range(0, keys)
                .parallel()
                .mapToObj(key -> route(algorithm, nodes, key))
                .toList();
    }

    private static Map<String, Long> load(List<String> placed) {
        return placed.stream().collect(Collectors.groupingBy(node -> node, Collectors.counting()));
    }
}
