package dev.snowshard.sharding.internal.rebalance;

import static dev.snowshard.sharding.internal.rebalance.Fixture.BEFORE_SWITCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import dev.snowshard.testing.Engine;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** TIMESTAMP keys, written by a session whose clocks go back at 01:00 UTC, so that 00:30 and 01:30 both read 02:30. */
class RepeatedHourTest {
    private static final String ROWS = """
            select concat_ws(' ', 'reading', meter, unix_timestamp(at), value) from reading
            union all select concat_ws(' ', 'note', meter, id, unix_timestamp(at)) from note""";

    @Test
    void changesToRowsKeyedInTheRepeatedHourReachTheTarget() {
        try (var cluster = new Fixture(
                Engine.MYSQL,
                2,
                List.of(
                        new TableRule("reading", Strategy.MODULO, "meter"),
                        new TableRule("note", Strategy.MODULO, "meter")),
                "create table reading (meter int, at timestamp(6), value int, primary key (meter, at))",
                """
                create table note (meter int, id int, at timestamp(6), primary key (meter, id),
                  foreign key (meter, at) references reading (meter, at) on delete cascade on update cascade)""")) {
            Database source = cluster.databases().get(0);
            source.execute(
                    "insert into mysql.time_zone values (9001, 'N')",
                    "insert into mysql.time_zone_name values ('Test/Autumn', 9001)",
                    "insert into mysql.time_zone_transition_type values (9001, 0, 7200, 1, 'S'), (9001, 1, 3600, 0, 'W')",
                    "set time_zone = '+00:00', sql_mode = ''",
                    "insert into mysql.time_zone_transition values (9001, unix_timestamp('2026-03-29 01:00'), 0),"
                            + " (9001, unix_timestamp('2026-10-25 01:00'), 1)",
                    """
                    insert into reading values (0, '2026-10-25 00:30:00.999999', 1), (0, '2026-10-25 01:30:00.999999', 2),
                      (2, '2026-10-25 01:30', 3), (4, '2026-10-25 01:30', 4), (6, 0, 5), (8, 0, 6)""",
                    "insert into note select meter, value, at from reading");
            List<String> expected = new ArrayList<>();

            cluster.rebalance(BEFORE_SWITCH, () -> {
                source.execute(
                        "set time_zone = 'Test/Autumn'",
                        "update reading set value = value + 10 where meter in (0, 6)",
                        "delete from reading where meter in (2, 8)",
                        "update reading set at = '2026-10-25 00:30:00+00:00' where meter = 4");
                expected.addAll(source.column(String.class, ROWS));
            });

            assertThat(expected).hasSize(8).contains("note 4 4 1792888200.000000");
            assertThat(cluster.databases().get(1).column(String.class, ROWS))
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }
}
