package dev.snowshard.sharding.internal.execute;

import dev.snowshard.sharding.internal.route.Parameter;
import java.util.List;

/** A statement with its values, before it is routed. */
public record BoundStatement(String sql, List<Parameter> parameters) {}
