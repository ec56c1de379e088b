package dev.snowshard.sharding;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Applications may rely on every type listed here, so adding one is a decision. */
class PublicApiTest {
    private static final String API = """
            dev.snowshard.sharding.Resharding
            dev.snowshard.sharding.Shards
            dev.snowshard.sharding.Shards.SlotIds
            dev.snowshard.sharding.algorithm.ModuloAlgorithm
            dev.snowshard.sharding.algorithm.RingAlgorithm
            dev.snowshard.sharding.commit.CommitUnknownException
            dev.snowshard.sharding.fence.Instance
            dev.snowshard.sharding.move.ClusterStatus
            dev.snowshard.sharding.move.ClusterStatus.ShardStatus
            dev.snowshard.sharding.move.PlannedMove
            dev.snowshard.sharding.move.Progress
            dev.snowshard.sharding.move.RebalanceException
            dev.snowshard.sharding.placement.Move
            dev.snowshard.sharding.placement.Move.Phase
            dev.snowshard.sharding.refusal.StartRefusedException
            dev.snowshard.sharding.refusal.StatementRefusedException
            """;

    @Test
    void onlyTheseTypesArePublicOutsideInternal() {
        var module = new ClassFileImporter()
                .importUrl(Shards.class.getProtectionDomain().getCodeSource().getLocation());

        assertThat(module.stream()
                        .filter(type -> !type.getName().contains(".internal.") && isVisible(type))
                        .map(type -> type.getName().replace('$', '.')))
                .containsExactlyInAnyOrderElementsOf(API.lines().toList());
    }

    private static boolean isVisible(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(PublicApiTest::isVisible).orElse(true);
    }
}
