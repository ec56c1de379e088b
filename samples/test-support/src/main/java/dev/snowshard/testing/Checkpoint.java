package dev.snowshard.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.crac.Context;
import javax.crac.Core;
import javax.crac.Resource;

/** Calls resources as a CRaC JDK does before a checkpoint and after a restore. */
public final class Checkpoint {
    private final List<Resource> resources = new ArrayList<>();
    private final Context context = resources::add;

    /** Includes the resources that this thread registers during the call. */
    public <T> T including(Supplier<T> call) {
        return ScopedValue.where(Core.CONTEXT, context).call(call::get);
    }

    /** Calls every resource even if one refuses, and then throws the refusal. */
    public void take() throws Exception {
        Exception refusal = null;
        for (Resource resource : resources.reversed()) {
            try {
                resource.beforeCheckpoint(context);
            } catch (Exception e) {
                refusal = e;
            }
        }
        if (refusal != null) {
            throw refusal;
        }
    }

    public void restore() throws Exception {
        for (Resource resource : resources) {
            resource.afterRestore(context);
        }
    }
}
