package dev.snowshard.sharding.internal.jdbc;

import dev.snowshard.sharding.internal.execute.DriverQuestions;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** The home shard's metadata: it has every table. */
final class LogicalMetaData extends ForwardingDatabaseMetaData {
    private final Connection connection;
    private final DriverQuestions questions;

    LogicalMetaData(Connection connection, DriverQuestions questions) {
        this.connection = connection;
        this.questions = questions;
    }

    @Override
    DatabaseMetaData delegate() throws SQLException {
        return questions.keptOnHome().getMetaData();
    }

    @Override
    <T> T constant(String key, DriverQuestions.Question<DatabaseMetaData, T> question) throws SQLException {
        return questions.constant(key, shard -> question.ask(shard.getMetaData()));
    }

    @Override
    public Connection getConnection() {
        return connection;
    }
}
