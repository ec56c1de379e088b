package javax.crac;

public interface Context {
    void register(Resource resource);
}
