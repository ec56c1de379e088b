package dev.snowshard.sharding.internal.syntax;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Statements of every shape in which a bracket, a call or a CASE means something else than usual. */
final class RandomStatements {
    private static final Pattern HOLE = Pattern.compile("\\$([EQT])");

    private static final String[] LEAVES = {"a", "t.b", "?", "1", "'x'", "null", "end", "t.end", "@v", "now()", "now(3)"
    };
    private static final String[] EXPRESSIONS = """
            abs($E); coalesce($E, $E); if($E, 1, $E); db.f($E); `f`($E); left($E, 2); mod($E, 2); date($E)
            ($E); (($E)); ($E, $E); row($E, 1); $E + $E; $E * ($E); - $E; $E || $E; binary ($E)
            $E = $E; $E <=> $E; $E and $E; $E or ($E); $E xor $E; not ($E); ($E) is not null
            a in ($E, $E); a not in ($E); a in ($Q); a in (($Q)); a in ((($Q))); (a, b) in (($E, 1), (2, 3))
            a between ($E) and ($E); a not like ($E) escape '!'; a not regexp ($E); 1 member of ($E)
            case when $E then $E else $E end; case $E when 1 then $E end; case when $E then end end
            cast($E as decimal(10, 2)); convert($E, char(10)); convert($E, decimal(10, 2)); convert($E using utf8mb4)
            trim(both 'x' from $E); trim(leading ($E) from a); trim($E); substring($E from 1 for 2); substring($E, 1, 2)
            position(($E) in a); extract(year from $E); timestampdiff(day, $E, b); char($E using utf8mb4)
            a + interval ($E) day; date_add($E, interval abs($E) day); interval(1, $E); weight_string($E as char(4))
            count(*); count(distinct $E); sum(($E)); group_concat(distinct $E order by abs($E) separator ',')
            sum($E) over (partition by abs($E) order by ($E)); row_number() over w; lag($E, 1) respect nulls over ()
            nth_value($E, 1) from first over (); match (a, b) against ('x' in boolean mode); values(a)
            json_extract($E, '$.a'); a ->> '$.b'; lower($E) collate utf8mb4_bin; {d '2020-01-01'}
            ($Q); (($Q) + 1); (($Q) union ($Q)); exists ($Q); not exists ($Q); a > all ($Q); a = any ($Q)
            """.strip().split("; |\n");
    private static final String[] QUERIES = """
            select $E; select distinct $E x, $E as y from $T; select * from $T where $E; select all ($E) from t
            select $E from t group by $E with rollup having $E order by $E desc, ($E) limit 1
            select a from $T where $E for update of t; select $E union all select $E; ($Q) union ($Q) order by 1
            with c (x) as ($Q), d (y) as ($Q) select $E from c; ($Q) limit 1; values row($E), row(2); table t
            select a from t window w as (order by $E), v as (w); select /* note */ $E from t use index (i), u
            """.strip().split("; |\n");
    private static final String[] TABLES = """
            t; t, u; ($Q) d; (($Q)) d (x); $T join u on $E; t left join ($T join v on $E) on ($E); t join u using (a)
            ((t join u on $E)); t, (u x, v y); t, (u, v); t, lateral ($Q) d; t partition (p); (($Q) d join u)
            t, json_table($E, '$[*]' columns (x decimal(10, 2) path '$', y for ordinality)) j
            """.strip().split("; |\n");
    private static final String[] STATEMENTS = """
            $Q; $Q; $Q; $Q; $Q; select $E into @v from t; (select $E from t into @v); select $E from t for update into @v
            insert into t (a, b) values ($E, default), ($E, 2); insert into t (a) $Q; insert into t ($Q)
            insert into t (a) values ($E) as n (x) on duplicate key update a = $E; replace into t set a = $E
            insert into t select $E from u on duplicate key update a = $E; update $T set a = $E, b = ($E) where $E
            delete from t where $E order by $E limit 1; delete t from $T where $E; create view v as $Q
            """.strip().split("; |\n");

    private final Random random;

    RandomStatements(long seed) {
        random = new Random(seed);
    }

    /** One in ten has lost a character, which mostly makes it invalid. */
    String next() {
        var sql = new StringBuilder(fill(any(STATEMENTS), 3));
        return (random.nextInt(10) == 0 ? sql.deleteCharAt(random.nextInt(sql.length())) : sql).toString();
    }

    /** An expression in which these forms, each with one {@code %s}, are nested at random. */
    String nested(int depth, String... forms) {
        return depth == 0 ? "a" : any(forms).formatted(nested(depth - 1, forms));
    }

    private String fill(String form, int depth) {
        return HOLE.matcher(form).replaceAll(hole -> {
            boolean last = depth <= 0 || random.nextInt(5) == 0;
            String part = switch (hole.group(1)) {
                case "E" -> any(last ? LEAVES : EXPRESSIONS);
                case "Q" -> last ? "select a from t" : any(QUERIES);
                default -> last ? "t" : any(TABLES);
            };
            return Matcher.quoteReplacement(fill(part, depth - 1));
        });
    }

    private String any(String[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
