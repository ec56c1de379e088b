package dev.snowshard.id.internal.lease;

import org.junit.jupiter.api.Tag;

@Tag("soak")
class ManyInterleavingsTest extends InterleavingsTest {
    @Override
    int interleavings() {
        return 2_000;
    }
}
