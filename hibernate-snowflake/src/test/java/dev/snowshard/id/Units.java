package dev.snowshard.id;

import dev.snowshard.testing.Database;
import java.util.Map;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Plain Hibernate, with its built-in pool unless the settings hold a DataSource. */
public final class Units {
    public static final String DATA_SOURCE = "hibernate.connection.datasource";

    private Units() {}

    public static SessionFactory open(Database database, Class<?>... entities) {
        return open(database, Map.of(), entities);
    }

    public static SessionFactory open(Database database, Map<String, Object> settings, Class<?>... entities) {
        var configuration = new Configuration().setProperty("hibernate.hbm2ddl.auto", "update");
        if (!settings.containsKey(DATA_SOURCE)) {
            configuration
                    .setProperty("hibernate.connection.url", database.url())
                    .setProperty("hibernate.connection.username", database.username())
                    .setProperty("hibernate.connection.password", database.password());
        }
        configuration.getProperties().putAll(settings);
        for (Class<?> entity : entities) {
            configuration.addAnnotatedClass(entity);
        }
        return configuration.buildSessionFactory();
    }
}
