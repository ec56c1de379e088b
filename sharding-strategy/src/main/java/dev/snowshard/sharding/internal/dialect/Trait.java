package dev.snowshard.sharding.internal.dialect;

/** A way in which one database reads or runs a statement, and another does not. */
public enum Trait {
    /** It has the standard's paging, comments and aggregates, with dollar quotes and ROWNUM, and none of MySQL's comments. */
    STANDARD_SYNTAX,
    /** It puts unquoted names in upper case, and its tables in the schema PUBLIC. */
    UPPER_CASE_NAMES,
    /** In GROUP BY, a select item's name hides a column's. */
    GROUPS_BY_ITEM_NAMES,
    /** A table hides a WITH query of the same name. */
    TABLES_HIDE_WITH_QUERIES,
    /** Hibernate ties the target of an UPDATE or DELETE to a subquery by row id. */
    ROW_IDS,
    /** FOR UPDATE OF chooses the tables whose rows are locked. */
    LOCKS_NAMED_TABLES,
    /** It can be told to adjust a value that does not fit its column. */
    ADJUSTS_VALUES,
    /** PREPARE takes its statement from a string. */
    PREPARES_TEXT,
    /** A session's clock can be set. */
    SETTABLE_CLOCK,
    /** Text compares by a collation, and other values are not always sent in their order or in full. */
    COLLATIONS,
    /** An aggregate of aggregates has a wider type, and a quotient has no more digits than it shows. */
    WIDENS_AGGREGATES,
    /** A select item need not be grouped by, if the statement says so. */
    LENIENT_GROUPING,
    /** A branch begins with XA START, and a session has its own lock time-out. */
    XA_BRANCHES
}
