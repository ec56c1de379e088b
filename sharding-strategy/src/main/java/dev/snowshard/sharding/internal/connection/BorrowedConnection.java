package dev.snowshard.sharding.internal.connection;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.slf4j.LoggerFactory;

/** A logical connection's hold on one shard's connection. */
public final class BorrowedConnection {
    private final ConnectionAdmission.Loan loan;
    private final Connection driver;
    private int openStatements;
    private boolean kept;
    private volatile boolean retired;
    private volatile boolean discarded;

    public BorrowedConnection(ConnectionAdmission.Loan loan) throws SQLException {
        this.loan = loan;
        driver = loan.connection().unwrap(Connection.class);
    }

    public ConnectionAdmission.Loan loan() {
        return loan;
    }

    public ShardPool pool() {
        return loan.pool();
    }

    /** As the pool lent it, so that the pool closes what is left open. */
    public Connection pooled() {
        return loan.connection();
    }

    public Connection driver() {
        return driver;
    }

    /** Set behind the pool's back, which would reset it on return: two round trips that the next borrower may not need. */
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        try {
            if (driver.getAutoCommit() != autoCommit) {
                driver.setAutoCommit(autoCommit);
            }
        } catch (SQLException e) {
            throw named(e);
        }
    }

    /** Puts the shard's name on a lost connection. Other errors are the database's answer, and stay as they are. */
    public SQLException named(SQLException e) {
        try {
            if (!ShardPool.isConnectionLoss(e) && !driver.isClosed()) {
                return e;
            }
        } catch (SQLException next) {
            e.addSuppressed(next);
        }
        discard();
        return pool().lost(e);
    }

    /** Closes a connection whose state is not known. The shard then rolls back whatever is not prepared. */
    public void discard() {
        kept = false;
        discarded = true;
        try {
            driver.abort(Runnable::run);
            driver.close();
        } catch (SQLException e) {
            LoggerFactory.getLogger(BorrowedConnection.class)
                    .debug("Could not close a connection to shard {}", pool().name(), e);
        }
    }

    /** Lets it serve this logical connection, and no later one. */
    public void retire() {
        retired = true;
    }

    /** May be called from another thread. The server's KILL can arrive late, and must not meet the next borrower. */
    public void cancel(Statement running) throws SQLException {
        retire();
        running.cancel();
    }

    /** With server cursors, the driver can miss an error's end, and then takes each reply for the next statement's. */
    public boolean mayBeOutOfStep(Statement failed) {
        try {
            return failed.getFetchSize() > 0 && Cursors.areOn(driver);
        } catch (SQLException e) {
            return true;
        }
    }

    public boolean reusable() {
        return !discarded && !retired;
    }

    /** Keeps it until the logical connection closes, as its session may have state that a later statement reads. */
    public void keep() {
        kept = true;
    }

    public void statementOpened() {
        openStatements++;
    }

    public void statementClosed() {
        openStatements--;
    }

    public boolean discarded() {
        return discarded;
    }

    public boolean idle() {
        return !kept && openStatements == 0;
    }

    /** A class of its own, so that H2 users need no MySQL driver. */
    private static final class Cursors {
        static boolean areOn(Connection driver) throws SQLException {
            return driver.unwrap(JdbcConnection.class)
                    .getPropertySet()
                    .getBooleanProperty(PropertyKey.useCursorFetch)
                    .getValue();
        }
    }
}
