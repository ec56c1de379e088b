package dev.snowshard.boot.internal.latest;

import jakarta.persistence.EntityManager;
import jakarta.persistence.TypedQuery;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The two queries that a page is made of. Both test the column, so no list can put a wrong row on a page. */
record PageQueries<T>(EntityManager entities, Class<T> type, ListedTable table, Object value) {

    /** Reaches only the shards of these ids. */
    List<T> among(List<Long> ids, int limit) {
        // Each length is another statement to parse and cache, so there are few: the last id fills the gap.
        int step = Math.max(4, Integer.highestOneBit(ids.size()) / 4);
        int places = (ids.size() + step - 1) / step * step;
        String list =
                IntStream.range(0, places).mapToObj(place -> "?" + (place + 2)).collect(Collectors.joining(","));
        // The coalesce changes nothing, but keeps MySQL from weighing the column's index against the primary key.
        TypedQuery<T> query = query("coalesce(" + column() + "," + column() + ") = ?1 and id(e) in (" + list + ")");
        for (int place = 0; place < places; place++) {
            query.setParameter(place + 2, ids.get(Math.min(place, ids.size() - 1)));
        }
        // Always with a limit: without one, each shard's rows are streamed, at more round trips.
        return query.setMaxResults(limit).getResultList();
    }

    /** Asks every shard. */
    List<T> below(@Nullable Long id, int limit) {
        TypedQuery<T> query = id == null
                ? query(column() + " = ?1")
                : query(column() + " = ?1 and id(e) < ?2").setParameter(2, id);
        return query.setMaxResults(limit).getResultList();
    }

    private String column() {
        return table.path("e");
    }

    private TypedQuery<T> query(String condition) {
        String entity = entities.getMetamodel().entity(type).getName();
        return entities.createQuery("select e from " + entity + " e where " + condition + " order by id(e) desc", type)
                .setParameter(1, value);
    }
}
