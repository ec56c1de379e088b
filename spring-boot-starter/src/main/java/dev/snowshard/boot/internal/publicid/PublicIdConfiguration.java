package dev.snowshard.boot.internal.publicid;

import java.util.function.Consumer;
import org.springdoc.core.providers.ObjectMapperProvider;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.DispatcherServlet;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectMapper;

/** Wires public ids into whichever of Jackson, Spring MVC and springdoc the application has. */
@Configuration(proxyBeanMethods = false)
public final class PublicIdConfiguration {

    /** A library's part in the start, given the uses that were found. */
    interface Step extends Consumer<PublicIdScan> {}

    @Bean
    SmartInitializingSingleton snowshardPublicIdStart(
            ApplicationContext context, ConfiguredCodecs tokens, ObjectProvider<Step> steps) {
        return () -> {
            var scan = new PublicIdScan(context);
            scan.ids().forEach(tokens::codec);
            if (tokens.available()) {
                steps.forEach(step -> step.accept(scan));
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ObjectMapper.class)
    static class Jackson {
        @Bean
        JacksonModule snowshardIdModule(ConfiguredCodecs tokens) {
            return new IdModule(tokens);
        }

        @Bean
        Step snowshardJsonCheck() {
            return scan -> scan.owners().forEach(JsonIdLocations::refuseRawIds);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DispatcherServlet.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {
        @Bean
        static MvcSetUp snowshardMvcSetUp(ObjectProvider<ConfiguredCodecs> tokens) {
            return new MvcSetUp(tokens);
        }

        @Bean
        Step snowshardMvcCheck(ApplicationContext context, ConfiguredCodecs tokens) {
            return scan -> {
                scan.controllers().forEach(ControllerCheck::check);
                MessageConverters.cover(context, scan.owners(), tokens);
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {
        @Bean
        Step snowshardWebFluxCheck() {
            return scan -> scan.controllers().forEach(ControllerCheck::checkReactive);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({ObjectMapperProvider.class, ObjectMapper.class})
    static class Springdoc {
        @Bean
        ApiSchemas snowshardApiSchemas(ObjectProvider<ObjectMapperProvider> mappers) {
            return new ApiSchemas(() -> mappers.getObject().jsonMapper());
        }
    }
}
