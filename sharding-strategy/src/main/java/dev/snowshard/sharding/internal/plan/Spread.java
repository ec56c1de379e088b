package dev.snowshard.sharding.internal.plan;

/** How a statement's steps, one for each shard, relate to each other. */
public enum Spread {
    /** Each step has its own part of the rows. */
    PARTS,
    /** Each step adds its own rows, so the steps of two statements do not wait for each other. */
    NEW_ROWS,
    /** Each step changes a copy of the same rows. The first goes first, so that writers queue on one copy. */
    COPIES,
    /** Any one of the steps gives the whole answer. */
    ANY,
    /** Each step changes a shard's schema, which ends any transaction and cannot be part of one. */
    SCHEMA,
    /** One step, which may leave state in its session for later statements. */
    SESSION
}
