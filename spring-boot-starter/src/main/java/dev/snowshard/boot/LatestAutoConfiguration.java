package dev.snowshard.boot;

import static java.util.Objects.requireNonNullElse;

import dev.snowshard.boot.internal.latest.LatestLists;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.boot.latest.LatestRows;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Adds {@link LatestRows}, with or without shards and Redis. */
@AutoConfiguration(after = {IdAutoConfiguration.class, HibernateJpaAutoConfiguration.class})
@ConditionalOnSingleCandidate(EntityManagerFactory.class)
public final class LatestAutoConfiguration {

    @Bean
    LatestLists snowshardLatestLists(
            EntityManagerFactory factory, ConfigurableListableBeanFactory beans, Environment environment) {
        List<LatestLists.Declared> declared = new ArrayList<>();
        Settings.distinct(Settings.read(environment).tables()).forEach((table, rule) -> {
            LatestProperties latest = rule.latest();
            if (latest != null) {
                declared.add(new LatestLists.Declared(table, requireNonNullElse(latest.column(), ""), latest.length()));
            }
        });
        return new LatestLists(declared, factory, beans, environment);
    }

    @Bean
    LatestRows snowshardLatestRows(LatestLists lists) {
        return lists.rows();
    }
}
