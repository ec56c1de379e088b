package dev.snowshard.id.internal.publicid;

/** The one rule about ids that all codecs share. */
final class EncodableIds {
    private EncodableIds() {}

    static long checked(long id) {
        if (id < 0) {
            throw new IllegalArgumentException("A negative number has no public id. Ids are 0 or more.");
        }
        return id;
    }
}
