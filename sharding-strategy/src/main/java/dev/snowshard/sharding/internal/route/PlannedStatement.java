package dev.snowshard.sharding.internal.route;

import dev.snowshard.sharding.internal.plan.Plan;
import dev.snowshard.sharding.internal.plan.Traits;
import java.sql.SQLException;
import java.util.List;

/**
 * What has been decided about one SQL text. Immutable, and shared by all its executions.
 *
 * @param markers how many values it needs
 */
public record PlannedStatement(Plan plan, Traits traits, int markers, PlanBinder binder) {

    /** Where an execution with these values goes. Touches no database. */
    public Route route(List<Parameter> parameters) throws SQLException {
        if (parameters.size() < markers) {
            throw new SQLException("No value specified for parameter " + (parameters.size() + 1), "07001");
        }
        return binder.bind(plan, parameters).with(traits);
    }
}
