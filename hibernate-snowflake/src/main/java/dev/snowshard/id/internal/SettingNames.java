package dev.snowshard.id.internal;

/** The names of the settings, which Hibernate's adapter reads and many messages quote. */
public final class SettingNames {
    public static final String LAYOUT = "snowshard.id.layout";
    public static final String EPOCH = "snowshard.id.epoch";
    public static final String NODE = "snowshard.id.node";
    public static final String LOCK_DIRECTORY = "snowshard.id.lock-directory";

    private SettingNames() {}
}
