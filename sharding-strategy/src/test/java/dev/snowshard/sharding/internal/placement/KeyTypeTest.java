package dev.snowshard.sharding.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyTypeTest {

    @Test
    void everyFormOfAWholeNumberIsOneKey() {
        assertThat(Stream.<Object>of(
                                42,
                                42L,
                                (short) 42,
                                (byte) 42,
                                BigInteger.valueOf(42),
                                new BigDecimal("42.00"),
                                new BigDecimal("4.2E1"),
                                42.0,
                                "42",
                                "+042")
                        .map(KeyType.INTEGER::keyOf)
                        .distinct())
                .isEqualTo(List.of(42L));
    }

    @Test
    void whatTheDatabaseWouldConvertIsNoKey() {
        for (Object value : List.of(
                42.5,
                new BigDecimal("42.5"),
                new BigDecimal("1E+999999999"),
                "42x",
                "4.2e1",
                "",
                "9223372036854775808",
                0x1p60,
                Double.NaN,
                true)) {
            assertThat((Object) KeyType.INTEGER.keyOf(value)).as("%s", value).isNull();
        }
        assertThat((Object) KeyType.TEXT.keyOf(42)).isNull();
        assertThat((Object) KeyType.UUID.keyOf(new byte[15])).isNull();
    }

    @Test
    void aUuidIsOneKeyAsBytesAndAsTextInEitherCase() {
        String text = "3f2504e0-4f89-11d3-9a0c-0305e82c3301";

        assertThat(Stream.<Object>of(
                                UUID.fromString(text),
                                text.toUpperCase(Locale.ROOT),
                                HexFormat.of().parseHex(text.replace("-", "")))
                        .map(KeyType.UUID::keyOf)
                        .map(Object::toString))
                .containsOnly(text);
    }
}
