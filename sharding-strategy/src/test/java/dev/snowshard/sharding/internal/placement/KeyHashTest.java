package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class KeyHashTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/key-hashes.tsv", delimiter = '\t', numLinesToSkip = 1)
    void matchesPositionsComputedInPhp(String key, long crc32, long time33) {
        assertThat(KeyHash.CRC32.position(key)).isEqualTo(crc32);
        assertThat(KeyHash.TIME33.position(key)).isEqualTo(time33);
    }
}
