package dev.snowshard.boot.internal.latest;

import dev.snowshard.boot.latest.LatestPage;
import dev.snowshard.boot.latest.LatestRows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a page by the ids on its list, and asks all shards for what the list lacks. */
final class PageReader implements LatestRows {
    private static final int MAX_SIZE = 1000;

    /** Ids to read beyond the page, to stand in for rows that are gone. */
    private static final int SPARE_IDS = 16;

    /** Queries that ask for no more ids than the page lacks, and so read no needless shard. */
    private static final int EXACT_QUERIES = 2;

    private final LatestLists lists;

    PageReader(LatestLists lists) {
        this.lists = lists;
    }

    @Override
    public <T> LatestPage<T> page(Class<T> type, Object value, int size, @Nullable Long before) {
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException(
                    "A page has 1 to %d rows, not %d. Follow its cursor for more.".formatted(MAX_SIZE, size));
        }
        ListedTable table = lists.tableOf(type);
        Object columnValue = table.checked(value);
        var queries = new PageQueries<>(lists.entities(), type, table, columnValue);
        ListedIds listed = lists.read(table, columnValue, before, size + SPARE_IDS);

        List<T> rows = new ArrayList<>();
        List<Long> ids = listed.ids();
        int used = 0;
        for (int round = 0; used < ids.size() && rows.size() < size; round++) {
            int lacking = size - rows.size();
            int end = round < EXACT_QUERIES ? Math.min(used + lacking, ids.size()) : ids.size();
            rows.addAll(queries.among(ids.subList(used, end), lacking));
            used = end;
        }
        if (rows.size() < size && !listed.last()) {
            rows.addAll(queries.below(used == 0 ? before : ids.get(used - 1), size - rows.size()));
        }
        return new LatestPage<>(rows, rows.size() < size ? null : table.idOf(rows.get(size - 1)));
    }
}
