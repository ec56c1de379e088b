package dev.snowshard.sharding.internal.execute;

import java.util.List;
import java.util.stream.Stream;

/**
 * Tells Hibernate's own statements from the application's queries. A flush, or the load of an entity or a collection,
 * is about certain rows wherever they live, so it is routed by its keys even inside {@code Shards.onEach}.
 */
final class EntityWork {

    /** Hibernate has no event for some of this work, such as a load by a unique key, so the callers are looked at. */
    private static final List<String> CALLERS = Stream.of(
                    "action.", "event.", "loader.", "persister.", "engine.jdbc.batch.", "engine.jdbc.mutation.")
            .map(name -> "org.hibernate." + name)
            .toList();

    private EntityWork() {}

    /** Looks no further out than the innermost call of this method. */
    static boolean isUnderWayInside(Class<?> type, String method) {
        return StackWalker.getInstance()
                .walk(frames -> frames.takeWhile(frame -> !(frame.getClassName().equals(type.getName())
                                && frame.getMethodName().equals(method)))
                        .anyMatch(frame -> CALLERS.stream().anyMatch(frame.getClassName()::startsWith)));
    }
}
