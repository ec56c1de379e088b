package dev.snowshard.sharding.internal.transaction;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.snowshard.sharding.Application;
import dev.snowshard.sharding.commit.CommitUnknownException;
import dev.snowshard.sharding.internal.ShardedDataSource;
import dev.snowshard.sharding.internal.dialect.Jdbc;
import dev.snowshard.sharding.internal.placement.Strategy;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.testing.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Accounts spread over the shards by id, and transfers that each leave an entry at both accounts. */
final class Bank implements AutoCloseable {
    static final int ACCOUNTS = 120;

    private final Application application;
    private final ShardedDataSource source;

    enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        UNKNOWN
    }

    Bank(List<Database> databases) {
        List<TableRule> rules = List.of(
                new TableRule("account", Strategy.MODULO, null), new TableRule("entry", Strategy.MODULO, "account_id"));
        application = new Application(
                databases.stream().map(Database::dataSource).toList(), Collections.nCopies(databases.size(), 1), rules);
        source = application.source();
    }

    static List<Database> create(List<Database> shards) {
        for (int i = 0; i < shards.size(); i++) {
            shards.get(i)
                    .execute(
                            "create table account (id int primary key, balance int not null)",
                            "create table entry (account_id int, transfer bigint, amount int not null, primary key (account_id, transfer))",
                            IntStream.iterate(i, id -> id < ACCOUNTS, id -> id + shards.size())
                                    .mapToObj(id -> "(" + id + ", 0)")
                                    .collect(joining(", ", "insert into account values ", "")));
        }
        return shards;
    }

    ShardedDataSource source() {
        return source;
    }

    /** Takes from the first account one unit for each of the others. */
    Outcome transfer(long transfer, int... accounts) {
        try (Connection connection = source.getConnection()) {
            for (int i = 0; i < accounts.length; i++) {
                book(connection, transfer, accounts[i], i == 0 ? 1 - accounts.length : 1);
            }
            connection.commit();
            return Outcome.COMMITTED;
        } catch (CommitUnknownException e) {
            return Outcome.UNKNOWN;
        } catch (SQLException e) {
            return Outcome.ROLLED_BACK;
        }
    }

    static void book(Connection connection, long transfer, int account, int amount) throws SQLException {
        Jdbc.update(connection, "update account set balance = balance + ? where id = ?", amount, account);
        Jdbc.update(connection, "insert into entry values (?, ?, ?)", account, transfer, amount);
    }

    static long prepared(List<Database> shards) {
        return shards.stream()
                .mapToLong(shard -> shard.url().startsWith("jdbc:h2")
                        ? shard.count("information_schema.in_doubt")
                        : shard.column(String.class, "xa recover").size())
                .sum();
    }

    static long decisions(List<Database> shards) {
        return shards.stream()
                .mapToLong(shard -> shard.count("snowshard_decision"))
                .sum();
    }

    /** Asserts with raw SQL that no transfer is half applied, and that each is as its caller was told. */
    static Set<Long> audit(List<Database> shards, Map<Long, Outcome> told) {
        Map<Long, Long> sums = new HashMap<>();
        for (Database shard : shards) {
            assertThat(
                            shard.count(
                                    "account where balance <> (select coalesce(sum(amount), 0) from entry where account_id = account.id)"))
                    .isZero();
            for (String entry : shard.column(String.class, "select concat(transfer, ' ', amount) from entry")) {
                String[] fields = entry.split(" ", -1);
                sums.merge(Long.valueOf(fields[0]), Long.valueOf(fields[1]), Long::sum);
            }
        }
        assertThat(sums.entrySet())
                .as("half-applied transfers")
                .filteredOn(sum -> sum.getValue() != 0)
                .isEmpty();
        assertThat(shards.stream()
                        .mapToLong(shard -> shard.column(Long.class, "select sum(balance) from account")
                                .get(0))
                        .sum())
                .isZero();
        told.forEach((transfer, outcome) -> assertThat(outcome)
                .as("transfer %d", transfer)
                .isNotEqualTo(sums.containsKey(transfer) ? Outcome.ROLLED_BACK : Outcome.COMMITTED));
        return sums.keySet();
    }

    @Override
    public void close() {
        application.close();
    }
}
