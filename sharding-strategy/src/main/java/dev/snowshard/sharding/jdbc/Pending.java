package dev.snowshard.sharding.jdbc;

import dev.snowshard.sharding.internal.route.Parameter;
import java.util.List;

/** A statement with its values, before it is routed. */
record Pending(String sql, List<Parameter> parameters) {}
