package dev.snowshard.boot;

import dev.snowshard.boot.internal.publicid.ConfiguredCodecs;
import dev.snowshard.boot.internal.publicid.PublicIdConfiguration;
import dev.snowshard.boot.internal.settings.PublicIdSettings;
import dev.snowshard.boot.internal.settings.Settings;
import dev.snowshard.id.PublicIds;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Adds public ids, with or without shards. */
@AutoConfiguration
@Import(PublicIdConfiguration.class)
public final class PublicIdAutoConfiguration {
    private static final String FROM_SETTINGS = "snowshardPublicIds";

    // Lazy, as an application that uses no public ids needs no secret.
    @Bean(FROM_SETTINGS)
    @Lazy
    @ConditionalOnMissingBean
    PublicIds publicIds(Environment environment) {
        return PublicIdSettings.create(Settings.read(environment).publicId());
    }

    @Bean
    ConfiguredCodecs snowshardTokens(ListableBeanFactory beans, Environment environment) {
        boolean available = !beans.containsBean(FROM_SETTINGS)
                || PublicIdSettings.hasSecret(Settings.read(environment).publicId());
        return new ConfiguredCodecs(available ? beans.getBean(PublicIds.class) : null, PublicIdSettings::noSecret);
    }
}
