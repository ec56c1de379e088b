package dev.snowshard.sharding.internal.route;

import dev.snowshard.sharding.internal.dialect.Dialect;
import dev.snowshard.sharding.internal.plan.PartLayout;
import dev.snowshard.sharding.internal.plan.SortKey;
import dev.snowshard.sharding.internal.plan.SqlText;
import java.util.List;

/** How the answers of several shards become the answer of one database. */
public sealed interface Merge {

    /**
     * Each shard's rows are rows of the result.
     *
     * @param count the most rows to return, after skipping {@code offset}
     * @param streams whether a shard's answer may be too large to hold in memory
     */
    record Rows(List<SortKey> order, long offset, long count, boolean streams) implements Merge {}

    /** Each shard's rows are parts of groups, which one shard then puts together. */
    record Groups(PartLayout layout, SqlText finish, List<Parameter> parameters, Dialect dialect) implements Merge {

        public boolean streams() {
            return layout.many();
        }

        /**
         * The statement that makes the result.
         *
         * @param table a table expression that holds the parts, with these contents as its values
         * @param types the SQL type of each part
         */
        public Route.Step step(String shard, String table, List<Parameter> contents, List<String> types) {
            return new Route.Step(
                    shard,
                    finish.filled(new LateTexts(table, types, parameters, dialect)::textOf),
                    Parameter.bind(finish, parameters, contents));
        }
    }
}
