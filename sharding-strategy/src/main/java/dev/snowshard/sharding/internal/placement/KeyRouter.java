package dev.snowshard.sharding.internal.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.shardingsphere.infra.algorithm.core.config.AlgorithmConfiguration;
import org.apache.shardingsphere.infra.config.props.ConfigurationProperties;
import org.apache.shardingsphere.infra.hint.HintValueContext;
import org.apache.shardingsphere.infra.route.context.RouteUnit;
import org.apache.shardingsphere.sharding.api.config.ShardingRuleConfiguration;
import org.apache.shardingsphere.sharding.api.config.rule.ShardingTableRuleConfiguration;
import org.apache.shardingsphere.sharding.api.config.strategy.keygen.KeyGenerateStrategyConfiguration;
import org.apache.shardingsphere.sharding.api.config.strategy.sharding.ComplexShardingStrategyConfiguration;
import org.apache.shardingsphere.sharding.route.engine.condition.ShardingCondition;
import org.apache.shardingsphere.sharding.route.engine.condition.ShardingConditions;
import org.apache.shardingsphere.sharding.route.engine.condition.value.ListShardingConditionValue;
import org.apache.shardingsphere.sharding.route.engine.type.standard.ShardingStandardRouteEngine;
import org.apache.shardingsphere.sharding.rule.ShardingRule;
import org.apache.shardingsphere.sharding.rule.ShardingTable;

/**
 * ShardingSphere's route engine, given only the conditions that are proven to confine a statement. Left to find them
 * itself, it pools those of every WHERE clause, and a subquery's key then hides the outer query's rows.
 */
public final class KeyRouter {
    private final ConfigurationProperties properties = new ConfigurationProperties(new Properties());
    private final HintValueContext noHints = new HintValueContext();
    private final ShardingRule shardingRule = emptyRule();

    public KeyRouter(Topology topology) {
        List<String> shards = topology.map().shards();
        for (TableRule rule : topology.rules().values()) {
            if (rule.sharded()) {
                var table = new ShardingTableRuleConfiguration(rule.table(), "<LITERAL>");
                String columns = rule.id() == null ? rule.key() : rule.key() + "," + rule.id();
                table.setDatabaseShardingStrategy(new ComplexShardingStrategyConfiguration(columns, rule.table()));
                shardingRule.getShardingAlgorithms().put(rule.table(), new SlotAlgorithm(rule, topology.map()));
                shardingRule.getShardingTables().put(rule.table(), new ShardingTable(table, shards, null));
            }
        }
    }

    /** The shards that hold the rows with these keys, which are in the form that the column's type gives. */
    public List<String> shardsOf(SlotColumn column, Collection<Comparable<?>> keys) {
        var condition = new ShardingCondition();
        condition.getValues().add(new ListShardingConditionValue<>(column.name(), column.table(), keys));
        var conditions = new ShardingConditions(List.of(condition), null, shardingRule);
        var engine = new ShardingStandardRouteEngine(column.table(), conditions, null, noHints, properties);
        List<String> shards = new ArrayList<>();
        for (RouteUnit unit : engine.route(shardingRule).getRouteUnits()) {
            shards.add(unit.getDataSourceMapper().getActualName());
        }
        return shards;
    }

    private static ShardingRule emptyRule() {
        // No key is ever generated here, but the default generator would ask for a worker id.
        var configuration = new ShardingRuleConfiguration();
        configuration.getKeyGenerators().put("unused", new AlgorithmConfiguration("UUID", new Properties()));
        configuration.setDefaultKeyGenerateStrategy(new KeyGenerateStrategyConfiguration(null, "unused"));
        return new ShardingRule(configuration, Map.of(), null, List.of());
    }
}
