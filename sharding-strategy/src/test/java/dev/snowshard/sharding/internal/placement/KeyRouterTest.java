package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class KeyRouterTest {
    private static final SlotMap ONE_SLOT_EACH =
            new SlotMap(IntStream.range(0, 240).mapToObj(slot -> "s" + slot).toList());
    private static final KeyRouter ROUTER = new KeyRouter(new Topology(
            "s0", ONE_SLOT_EACH, Map.of("post", new TableRule("post", Strategy.RING, "board_id", "id", null))));

    @ParameterizedTest
    @CsvFileSource(resources = "/key-hashes.tsv", delimiter = '\t', numLinesToSkip = 1)
    void aKeyGoesToItsArcOfTheRing(String text, long crc32, long time33, int slot) {
        KeyType type = KeyType.INTEGER.keyOf(text) != null
                ? KeyType.INTEGER
                : KeyType.UUID.keyOf(text) != null ? KeyType.UUID : KeyType.TEXT;

        assertThat(ROUTER.shardsOf(new SlotColumn("post", "board_id", Strategy.RING, type), List.of(type.keyOf(text))))
                .containsExactly("s" + slot);
    }

    @Test
    void anIdGoesToItsRemainder() {
        var id = new SlotColumn("post", "id", Strategy.MODULO, KeyType.INTEGER);

        assertThat(ROUTER.shardsOf(id, List.of(247L, 7L, -1L, Long.MAX_VALUE)))
                .containsExactlyInAnyOrder("s7", "s239", "s127");
    }
}
