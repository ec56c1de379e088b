package dev.snowshard.sharding.internal.syntax;

/** What gives a query's rows. A {@link Query} here is one in brackets. */
public sealed interface QueryBody permits Query, Query.Select, Query.SetOperation, Query.WholeTable, Query.Values {}
