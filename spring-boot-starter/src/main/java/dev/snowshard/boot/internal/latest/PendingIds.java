package dev.snowshard.boot.internal.latest;

import dev.snowshard.boot.internal.latest.IdLists.Addition;
import jakarta.transaction.Synchronization;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * The ids that one transaction puts on lists. They go in before the commit, in case the process dies right after it, and
 * again afterwards, in case a list was lost and rebuilt in between.
 */
final class PendingIds implements Synchronization {
    /** Bounds the memory of an import. Past it, the lists so far get their ids early, and only once. */
    private static final int MAX_LISTS = 10_000;

    private final IdLists lists;
    private final Map<String, Addition> byList = new HashMap<>();
    private boolean overflowed;
    private boolean committing;
    private boolean ended;

    PendingIds(IdLists lists) {
        this.lists = lists;
    }

    void add(String list, int length, long id) {
        if (byList.size() == MAX_LISTS && !byList.containsKey(list)) {
            lists.add(byList.values());
            byList.clear();
            overflowed = true;
        }
        Collection<Long> ids = byList.computeIfAbsent(list, name -> new Addition(name, length, new TreeSet<>()))
                .ids();
        ids.add(id);
        // One more than the list keeps is enough to cut it above the rest.
        if (ids.size() > length + 1) {
            ids.remove(ids.iterator().next());
        }
        if (committing) {
            lists.add(List.of(new Addition(list, length, List.of(id))));
        }
    }

    boolean owes(String list) {
        return !ended && (overflowed || byList.containsKey(list));
    }

    boolean ended() {
        return ended;
    }

    @Override
    public void beforeCompletion() {
        committing = true;
        lists.add(byList.values());
    }

    /** Whatever the status: a commit that failed may have happened. */
    @Override
    public void afterCompletion(int status) {
        ended = true;
        if (committing) {
            lists.add(byList.values());
            if (overflowed) {
                lists.missed();
            }
        }
        byList.clear();
    }
}
