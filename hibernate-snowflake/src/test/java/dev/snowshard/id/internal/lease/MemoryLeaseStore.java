package dev.snowshard.id.internal.lease;

import dev.snowshard.id.IdLayout;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A store fast enough for the simulation. It passes the same contract as the real ones. */
final class MemoryLeaseStore implements LeaseStore {
    private final Map<Integer, Row> rows = new TreeMap<>();
    private IdLayout layout;

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public void create() {}

    @Override
    public long now() {
        return System.currentTimeMillis();
    }

    @Override
    public synchronized IdLayout storeIfAbsent(IdLayout given) {
        layout = layout == null ? given : layout;
        return layout;
    }

    @Override
    public synchronized List<Row> rows() {
        return List.copyOf(rows.values());
    }

    @Override
    public synchronized boolean insert(Row row) {
        return rows.putIfAbsent(row.node(), row) == null;
    }

    @Override
    public synchronized boolean replace(Row seen, Row row) {
        Row old = rows.get(seen.node());
        return has(old, seen.token())
                && old.reservedUntil() == seen.reservedUntil()
                && rows.replace(old.node(), old, row);
    }

    @Override
    public synchronized boolean extend(int node, String token, long until) {
        Row old = rows.get(node);
        return has(old, token)
                && old.reservedUntil() < until
                && rows.replace(node, old, new Row(node, token, old.holder(), until));
    }

    @Override
    public synchronized void release(int node, String token, long lastUsed) {
        rows.computeIfPresent(node, (key, old) -> has(old, token) ? new Row(node, FREE, old.holder(), lastUsed) : old);
    }

    private static boolean has(Row row, String token) {
        return row != null && row.token().equals(token);
    }
}
