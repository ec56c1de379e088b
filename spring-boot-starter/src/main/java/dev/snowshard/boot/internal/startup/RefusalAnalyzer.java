package dev.snowshard.boot.internal.startup;

import dev.snowshard.id.IdSetupException;
import dev.snowshard.sharding.refusal.StartRefusedException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Reports a refused start as what is wrong and what to do, in place of a stack trace. */
public final class RefusalAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StartRefusedException refusal) {
                return new FailureAnalysis(refusal.problem(), refusal.fix(), cause);
            }
            if (cause instanceof IdSetupException refusal) {
                return new FailureAnalysis(refusal.problem(), refusal.fix(), cause);
            }
        }
        return null;
    }
}
