package dev.snowshard.sharding.algorithm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
    @Test
    void aNumberHasOneFormInEveryType() {
        List<Object> forms = List.of(
                (byte) 40,
                (short) 40,
                40,
                40L,
                40f,
                40d,
                BigInteger.valueOf(40),
                new BigDecimal("40.00"),
                new BigDecimal("4E+1"),
                "40",
                "040",
                "+40",
                " 40 ",
                "40.0",
                "4e1");
        assertThat(forms).allSatisfy(key -> {
            assertThat(Keys.text(key)).isEqualTo("40");
            assertThat(Keys.wholeNumber(key)).isEqualTo(40);
        });
        assertThat(List.<Object>of(0, -0d, "-0", new BigDecimal("0.000")))
                .extracting(Keys::text)
                .containsOnly("0");
        assertThat(List.<Object>of(-1.5, "-1.50")).extracting(Keys::text).containsOnly("-1.5");
    }

    @Test
    void aUuidHasOneFormInEitherCase() {
        String text = "3f2504e0-4f89-11d3-9a0c-0305e82c3301";
        assertThat(List.<Object>of(text, UUID.fromString(text), "3F2504E0-4F89-11D3-9A0C-0305E82C3301"))
                .extracting(Keys::text)
                .containsOnly(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "S1", "Général", "12e3456789", "1.2.3", "-", "NaN", "100%s"})
    void otherTextStaysAsItIs(String text) {
        assertThat(Keys.text(text)).isEqualTo(text);
    }

    @Test
    void refusesValuesWithNoStableForm() {
        assertThatThrownBy(() -> Keys.text(null)).hasMessageContaining("is null. Give every row a key");
        assertThatThrownBy(() -> Keys.text(LocalDate.EPOCH))
                .hasMessageContaining("java.time.LocalDate. Shard by a column of numbers, text or UUIDs");
        assertThatThrownBy(() -> Keys.text(Double.NaN)).hasMessageContaining("'NaN' is not finite. Bind a finite");
        assertThatThrownBy(() -> Keys.text(new BigDecimal("1E+999999999")))
                .hasMessageContaining("more than 200 digits. Bind a number that fits");
    }
}
