package dev.snowshard.sharding.internal.syntax;

/** A piece of a statement's text, from one position up to another. */
public record Span(int start, int end) {}
