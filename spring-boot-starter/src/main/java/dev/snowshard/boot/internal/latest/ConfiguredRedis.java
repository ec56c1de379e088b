package dev.snowshard.boot.internal.latest;

import static java.util.Objects.requireNonNull;

import dev.snowshard.sharding.refusal.StartRefusedException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;

/** Finds the Redis that the application has chosen. No other class may use Spring Data Redis, which is optional. */
final class ConfiguredRedis {
    private static final String BOOTS_OWN = "org.springframework.boot.data.redis.autoconfigure.";
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)url|host|port|(cluster|sentinel|master-?replica)\\.nodes.*");

    private ConfiguredRedis() {}

    /** Null if there is only Boot's default, localhost:6379, which nobody asked for. */
    static GuardedRedis.@Nullable Script find(ConfigurableListableBeanFactory beans, Environment environment) {
        if (beans.getBeanNamesForType(RedisConnectionFactory.class).length == 0 || !chosen(beans, environment)) {
            return null;
        }
        RedisConnectionFactory factory =
                beans.getBeanProvider(RedisConnectionFactory.class).getIfUnique();
        if (factory == null) {
            throw new StartRefusedException(
                    "There are several RedisConnectionFactory beans, and the latest rows need one.",
                    "Mark one of them @Primary.");
        }
        return scriptOn(factory);
    }

    static GuardedRedis.Script scriptOn(RedisConnectionFactory factory) {
        var redis = new StringRedisTemplate(factory);
        // As text: a script that is given as a resource is checked for changes at every call.
        RedisScript<String> script = RedisScript.of(
                RedisScript.of(new ClassPathResource("list.lua", ConfiguredRedis.class))
                        .getScriptAsString(),
                String.class);
        return call -> requireNonNull(
                redis.execute(script, List.of(call.key()), call.arguments().toArray()));
    }

    // Boot's classes come last: they may be absent where the application makes its own factory.
    private static boolean chosen(ConfigurableListableBeanFactory beans, Environment environment) {
        return hasAddress(environment)
                || hasOwn(RedisConnectionFactory.class, beans)
                || hasOwn(RedisConfiguration.class, beans)
                || hasOwn(DataRedisConnectionDetails.class, beans);
    }

    private static boolean hasAddress(Environment environment) {
        return Binder.get(environment)
                .bind("spring.data.redis", Bindable.mapOf(String.class, String.class))
                .orElseGet(Map::of)
                .entrySet()
                .stream()
                .anyMatch(setting -> ADDRESS.matcher(setting.getKey()).matches()
                        && !setting.getValue().isBlank());
    }

    private static boolean hasOwn(Class<?> type, ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanNamesForType(type))
                .anyMatch(name -> !beans.containsBeanDefinition(name)
                        || !String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
                                .startsWith(BOOTS_OWN));
    }
}
