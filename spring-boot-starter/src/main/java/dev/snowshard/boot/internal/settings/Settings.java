package dev.snowshard.boot.internal.settings;

import com.zaxxer.hikari.HikariConfig;
import dev.snowshard.boot.LatestProperties;
import dev.snowshard.boot.PublicIdProperties;
import dev.snowshard.boot.SnowshardProperties;
import dev.snowshard.boot.SnowshardProperties.IdProperties;
import dev.snowshard.boot.SnowshardProperties.ShardProperties;
import dev.snowshard.boot.SnowshardProperties.TableProperties;
import dev.snowshard.sharding.Resharding;
import dev.snowshard.sharding.internal.placement.Names;
import dev.snowshard.sharding.internal.placement.TableRule;
import dev.snowshard.sharding.internal.topology.ShardingSettings;
import dev.snowshard.sharding.refusal.StartRefusedException;
import java.beans.PropertyDescriptor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Binds the settings, and turns a misspelt name or value into a refusal that offers the nearest right one. */
public final class Settings {
    private Settings() {}

    public static SnowshardProperties read(Environment environment) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        try {
            return Binder.get(environment).bindOrCreate("snowshard", Bindable.of(SnowshardProperties.class), strict);
        } catch (BindException e) {
            if (e.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
                throw unknown(unbound.getUnboundProperties().iterator().next());
            }
            throw invalid(e);
        }
    }

    public static ShardingSettings sharding(SnowshardProperties properties, ShardPools pools) {
        return new ShardingSettings(pools.shards(), rules(properties), properties.slots());
    }

    public static Resharding resharding(SnowshardProperties properties, ShardPools pools) {
        return new Resharding(
                sharding(properties, pools),
                properties.rebalance().rowsPerSecond(),
                properties.rebalance().patience());
    }

    public static List<TableRule> rules(SnowshardProperties properties) {
        List<TableRule> rules = new ArrayList<>();
        distinct(properties.tables()).forEach((table, rule) -> {
            if (rule.strategy() == null) {
                throw new StartRefusedException(
                        "snowshard.tables." + table + " has no strategy.", "Set it to modulo, ring or broadcast.");
            }
            String key = rule.key() == null || rule.key().isBlank()
                    ? null
                    : rule.key().strip();
            rules.add(new TableRule(table, rule.strategy(), key));
        });
        return rules;
    }

    /**
     * An environment variable cannot spell {@code eu-west}, so its {@code EUWEST} makes a second entry. Boot fills both
     * alike, and the file's spelling is the one to keep.
     */
    public static <T> Map<String, T> distinct(Map<String, T> entries) {
        Map<String, T> distinct = new TreeMap<>();
        entries.keySet().stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .filter(name -> Names.find(name, distinct.keySet()).isEmpty())
                .forEachOrdered(name -> distinct.put(name, entries.get(name)));
        return distinct;
    }

    // The cause stays out: its message would show the value, which may be a password under a misspelt name.
    private static StartRefusedException unknown(ConfigurationProperty property) {
        ConfigurationPropertyName name = property.getName();
        List<String> valid = namesOf(SnowshardProperties.class);
        for (int at = 1; at < name.getNumberOfElements(); at++) {
            String typed = name.getElement(at, Form.ORIGINAL);
            String known = Names.find(typed, valid).orElse(null);
            if (known == null && !valid.isEmpty()) {
                return new StartRefusedException("There is no setting " + name + ".", Names.suggestion(typed, valid));
            }
            at += "shards".equals(known) || "tables".equals(known) ? 1 : 0;
            valid = switch (Objects.toString(known)) {
                case "shards" -> namesOf(ShardProperties.class);
                case "tables" -> namesOf(TableProperties.class);
                case "id" -> namesOf(IdProperties.class);
                case "public-id" -> namesOf(PublicIdProperties.class);
                case "latest" -> namesOf(LatestProperties.class);
                case "rebalance" -> namesOf(SnowshardProperties.RebalanceProperties.class);
                case "hikari" -> namesOf(HikariConfig.class);
                default -> List.of();
            };
        }
        return property.getValue().toString().isBlank() ? empty(name) : misshapen(name);
    }

    private static StartRefusedException empty(ConfigurationPropertyName name) {
        return new StartRefusedException(name + " is empty.", "Give it a value, or remove it.");
    }

    private static StartRefusedException invalid(BindException e) {
        Class<?> type = e.getTarget().getType().toClass();
        ConfigurationProperty property = e.getProperty();
        if (property != null && type.isEnum()) {
            String typed = property.getValue().toString();
            List<String> valid = Stream.of(type.getEnumConstants())
                    .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                    .toList();
            return new StartRefusedException(
                    "%s is '%s', which is none of %s.".formatted(e.getName(), typed, valid),
                    Names.suggestion(typed, valid));
        }
        if (property != null && (type == int.class || type == Integer.class || type == long.class)) {
            return new StartRefusedException(
                    "%s is '%s'.".formatted(e.getName(), property.getValue()), "Write a whole number.");
        }
        return type.isRecord() || type == Map.class
                ? misshapen(e.getName())
                : new StartRefusedException(
                        e.getName() + " cannot be set: "
                                + org.springframework.core.NestedExceptionUtils.getMostSpecificCause(e)
                                        .getMessage() + ".",
                        "Correct its value.");
    }

    private static StartRefusedException misshapen(ConfigurationPropertyName name) {
        return new StartRefusedException(
                name + " does not have the form of that setting.",
                "Write shards as 's0: { url: ... }', and tables as 'post: { strategy: ring, key: board_id }'.");
    }

    private static List<String> namesOf(Class<?> type) {
        Stream<String> names = type.isRecord()
                ? Stream.of(type.getRecordComponents()).map(RecordComponent::getName)
                : Stream.of(BeanUtils.getPropertyDescriptors(type)).map(PropertyDescriptor::getName);
        return names.map(DataObjectPropertyName::toDashedForm).toList();
    }
}
