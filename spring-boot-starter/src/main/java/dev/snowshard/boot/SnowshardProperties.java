package dev.snowshard.boot;

import com.zaxxer.hikari.HikariConfig;
import dev.snowshard.sharding.internal.placement.Strategy;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * Every {@code snowshard} setting.
 *
 * @param shards The shards, by name. With none, the application's ordinary DataSource is left alone.
 * @param tables How each table is sharded, by table name. A table with no rule lives on the home shard.
 * @param slots Number of slots, fixed at the first start. By default the smallest multiple of the shard count that is at least 240.
 * @param crossShardForeignKeys What to do about an association whose foreign key no database can enforce.
 * @param id The form of ids.
 * @param publicId The tokens that stand for ids outside the application.
 * @param command Run this command on the shards and exit, without starting the application.
 * @param rebalance How a rebalance runs.
 */
@ConfigurationProperties("snowshard")
public record SnowshardProperties(
        @DefaultValue Map<String, ShardProperties> shards,
        @DefaultValue Map<String, TableProperties> tables,
        @Nullable Integer slots,
        @DefaultValue("refuse") CrossShardForeignKeys crossShardForeignKeys,
        @DefaultValue IdProperties id,
        @DefaultValue PublicIdProperties publicId,
        @Nullable Command command,
        @DefaultValue RebalanceProperties rebalance) {

    /**
     * One shard.
     *
     * @param url JDBC URL of the shard's database.
     * @param username Account name. By default spring.datasource.username.
     * @param password Account password. By default spring.datasource.password.
     * @param weight The shard's share of the slots, relative to the others', at the first start and in a rebalance.
     * @param hikari Pool settings, over those of spring.datasource.hikari.
     */
    public record ShardProperties(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password,
            @DefaultValue("1") int weight,
            @Nullable HikariConfig hikari) {

        @Override
        public String toString() {
            return "ShardProperties[weight=" + weight + "]";
        }
    }

    /**
     * One table's rule.
     *
     * @param strategy How its rows are spread over the shards.
     * @param key The column that places a row. By default the primary key.
     * @param latest A list in Redis of the newest rows for each value of a column.
     */
    public record TableProperties(
            @Nullable Strategy strategy,
            @Nullable String key,
            @Nullable LatestProperties latest) {}

    /**
     * The form of ids, fixed at the first start, and where their node numbers are leased.
     *
     * @param layout Bits of time, node and sequence, as twitter, javascript (53 bits) or widths such as 41/10/10. By default twitter.
     * @param epoch The instant from which ids count time. By default 2026-01-01T00:00:00Z.
     * @param node A fixed node number such as 7, or a range to lease from such as 32-63. By default auto: any free node.
     * @param lockDirectory A local directory in which to lease nodes through lock files, in place of the database. Not with shards.
     */
    public record IdProperties(
            @Nullable String layout,
            @Nullable String epoch,
            @Nullable String node,
            @Nullable String lockDirectory) {}

    /**
     * How a rebalance runs.
     *
     * @param rowsPerSecond The most rows to copy or delete in a second. By default 0, for no limit.
     * @param patience How long an application's transaction may hold up a move before its connection is killed.
     */
    public record RebalanceProperties(
            @DefaultValue("0") long rowsPerSecond,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration patience) {}

    /** What the application's jar can do in place of starting. */
    public enum Command {
        /** Show each shard's slots, rows and size, the live instances, and any move under way. */
        STATUS,
        /** Show what a rebalance would move. */
        PLAN,
        /** Move slots until each shard has its share by weight. */
        REBALANCE,
        /** Stop a rebalance, and take back the move that has not switched yet. */
        CANCEL,
        /** Check that every row is on its slot's shard only, and that broadcast copies agree. */
        VERIFY
    }

    /** What to do about an association to a row that can be on another shard. */
    public enum CrossShardForeignKeys {
        /** Refuse to start, naming the association. */
        REFUSE,
        /** Leave its foreign key out of generated DDL. */
        OMIT
    }
}
