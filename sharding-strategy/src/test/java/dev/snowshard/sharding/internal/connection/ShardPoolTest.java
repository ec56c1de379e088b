package dev.snowshard.sharding.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class ShardPoolTest {
    @Test
    void aConnectionThatEndsInTheMiddleOfAResultIsLost() {
        var general = new SQLException(
                "Can not read response from server", "S1000", new RuntimeException(new EOFException()));

        assertThat(ShardPool.isConnectionLoss(general)).isTrue();
        assertThat(ShardPool.isConnectionLoss(new SQLException("Duplicate entry", "23000")))
                .isFalse();
    }
}
