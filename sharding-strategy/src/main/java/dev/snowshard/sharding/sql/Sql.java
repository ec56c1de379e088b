package dev.snowshard.sharding.sql;

import java.util.ArrayList;
import java.util.List;

/** SQL that was put together from pieces of a statement, and knows which of its parameters each marker stands for. */
final class Sql {
    private final StringBuilder text = new StringBuilder();
    private final List<Integer> parameters = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();

    private record Gap(int offset, Late text) {}

    /** Text that is only known when the shards have answered. Two that are equal give the same text. */
    interface Late {
        String text(Answers answers);
    }

    /**
     * What late text is made from.
     *
     * @param table a table expression that holds the shards' parts
     * @param types the SQL type of each part
     */
    record Answers(String table, List<String> types, List<Parameter> parameters) {}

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
        more.gaps.forEach(gap -> gaps.add(new Gap(text.length() + gap.offset(), gap.text())));
        text.append(more.text);
        parameters.addAll(more.parameters);
        return this;
    }

    /** Notes that the next marker not yet accounted for stands for this parameter, counted from 0. */
    Sql parameter(int index) {
        parameters.add(index);
        return this;
    }

    Sql gap(Late late) {
        gaps.add(new Gap(text.length(), late));
        return this;
    }

    Sql inside(String before, String after) {
        return of(before).add(this).add(after);
    }

    String text() {
        return text.toString();
    }

    String text(Answers answers) {
        StringBuilder filled = new StringBuilder(text);
        for (int i = gaps.size() - 1; i >= 0; i--) {
            filled.insert(gaps.get(i).offset(), gaps.get(i).text().text(answers));
        }
        return filled.toString();
    }

    boolean sameAs(Sql other) {
        return text.compareTo(other.text) == 0 && parameters.equals(other.parameters) && gaps.equals(other.gaps);
    }

    /** The values of this text's markers. An index past the statement's own parameters takes all of {@code added}. */
    List<Parameter> bind(List<Parameter> given, List<Parameter> added) {
        List<Parameter> bound = new ArrayList<>();
        for (int index : parameters) {
            if (index < given.size()) {
                bound.add(given.get(index));
            } else {
                bound.addAll(added);
            }
        }
        return bound;
    }

    List<Parameter> bind(List<Parameter> given) {
        return bind(given, List.of());
    }
}
