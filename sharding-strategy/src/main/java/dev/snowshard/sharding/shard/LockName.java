package dev.snowshard.sharding.shard;

import dev.snowshard.sharding.schema.Jdbc;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;

/** Names a MySQL lock for one database, as named locks are the whole server's. */
public final class LockName {
    private LockName() {}

    /**
     * What {@code concat(purpose, ':', md5(database()))} gives. Every release must take the same name, and MySQL 9.6 has
     * no MD5 built in.
     */
    public static String of(String purpose, Connection connection) throws SQLException {
        // As hex, so that the connection's character set cannot change the bytes.
        byte[] database = HexFormat.of().parseHex(Jdbc.text(connection, "select hex(database())"));
        try {
            return purpose + ":"
                    + HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(database));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(
                    "The names of locks need MD5, which this JVM lacks. Enable a security provider that has it.", e);
        }
    }
}
