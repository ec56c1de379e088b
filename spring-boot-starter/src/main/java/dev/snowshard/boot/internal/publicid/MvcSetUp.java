package dev.snowshard.boot.internal.publicid;

import dev.snowshard.sharding.refusal.StartRefusedException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.convert.ConversionService;
import org.springframework.format.support.DefaultFormattingConversionService;
import org.springframework.web.bind.support.ConfigurableWebBindingInitializer;
import org.springframework.web.method.support.CompositeUriComponentsContributor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Puts public ids into Spring MVC's binding of requests, and into its links to controller methods. */
final class MvcSetUp implements BeanPostProcessor {
    private final ObjectProvider<ConfiguredCodecs> tokens;

    MvcSetUp(ObjectProvider<ConfiguredCodecs> tokens) {
        this.tokens = tokens;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter) {
            if (!(adapter.getWebBindingInitializer() instanceof ConfigurableWebBindingInitializer initializer)) {
                if (!tokens.getObject().available()) {
                    return bean;
                }
                throw new StartRefusedException(
                        "Spring MVC has a WebBindingInitializer that public ids cannot be added to.",
                        "Make it a ConfigurableWebBindingInitializer.");
            }
            ConversionService standard = initializer.getConversionService();
            initializer.setConversionService(new TokenConversion(
                    standard == null ? new DefaultFormattingConversionService() : standard, tokens.getObject()));
        }
        return bean instanceof CompositeUriComponentsContributor links
                ? new TokenLinks(links, tokens.getObject())
                : bean;
    }
}
