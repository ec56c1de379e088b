package dev.snowshard.sharding.internal.planner;

import dev.snowshard.sharding.internal.plan.LateText;
import dev.snowshard.sharding.internal.plan.SqlText;
import java.util.ArrayList;
import java.util.List;

/** SQL that is being put together from pieces of a statement, and knows which of its parameters each marker stands for. */
final class Sql {

    private final StringBuilder text = new StringBuilder();
    private final List<Integer> parameters = new ArrayList<>();
    private final List<SqlText.Gap> gaps = new ArrayList<>();

    static Sql of(String text) {
        return new Sql().add(text);
    }

    static Sql join(List<Sql> pieces) {
        Sql joined = new Sql();
        for (int i = 0; i < pieces.size(); i++) {
            joined.add(i == 0 ? "" : ", ").add(pieces.get(i));
        }
        return joined;
    }

    Sql add(String more) {
        text.append(more);
        return this;
    }

    Sql add(Sql more) {
        more.gaps.forEach(gap -> gaps.add(new SqlText.Gap(text.length() + gap.offset(), gap.text())));
        text.append(more.text);
        parameters.addAll(more.parameters);
        return this;
    }

    /** Notes what the next marker not yet accounted for stands for. */
    Sql parameter(int index) {
        parameters.add(index);
        return this;
    }

    Sql gap(LateText late) {
        gaps.add(new SqlText.Gap(text.length(), late));
        return this;
    }

    Sql inside(String before, String after) {
        return of(before).add(this).add(after);
    }

    /** A dialect's template with this in each of its places. */
    Sql into(String template) {
        String[] pieces = template.split("\\{}", -1);
        Sql filled = of(pieces[0]);
        for (int i = 1; i < pieces.length; i++) {
            filled.add(this).add(pieces[i]);
        }
        return filled;
    }

    String text() {
        return text.toString();
    }

    boolean sameAs(Sql other) {
        return text.compareTo(other.text) == 0 && parameters.equals(other.parameters) && gaps.equals(other.gaps);
    }

    SqlText build() {
        return new SqlText(text(), List.copyOf(parameters), List.copyOf(gaps));
    }
}
