package dev.snowshard.sharding.internal.planner;

import java.util.Map;
import java.util.Set;

/** The built-in functions of MySQL and H2 that are known to be safe on several shards. Any other is not. */
final class KnownFunctions {

    /** What a function's value depends on, from the safest to the least safe. */
    enum Dependence {
        /** Its arguments, and settings that a start has found to be the same on all shards. */
        ARGUMENTS,
        /** Also the order in which the database happens to read rows. */
        ROW_ORDER,
        /** The time at which the statement began. */
        CLOCK,
        /** Each call gives a new value, on one database too. */
        EACH_CALL,
        /** The server, the session, or anything else. */
        UNKNOWN
    }

    /** Keywords and types that a bracket can follow. */
    private static final String SYNTAX = """
            against all and any array as between bigint binary bit blob both by case char character columns cube datetime
            dec decfloat decimal distinct distinctrow div do double else elseif enum escape except exists filter first
            float for from group having ilike in index int integer intersect interval is join key lateral leading like
            limit match mediumint nchar next not numeric nvarchar of offset on or over partition precision real recursive
            regexp return rlike rollup row select set smallint some straight_join text then tinyint to trailing union
            until update using value values varbinary varchar varchar_ignorecase varying when where while window xor
            high_priority sql_big_result sql_buffer_result sql_no_cache sql_small_result
            """;

    private static final String NUMBERS = """
            abs acos asin atan atan2 bit_count bitand bitcount bitget bitnand bitnor bitnot bitor bitxnor bitxor ceil
            ceiling conv cos cosh cot crc32 degrees exp floor gcd lcm ln log log10 log2 lshift mod ora_hash pi pow power
            radians rotateleft rotateright round rshift sign sin sinh sqrt tan tanh trunc truncate ulshift urshift zero
            """;

    private static final String TEXTS = """
            aes_decrypt aes_encrypt ascii bin bin_to_uuid bit_length btrim char_length character_length charset
            coercibility collation compress concat concat_ws decrypt difference elt encrypt expand export_set
            extractvalue field find_in_set format format_bytes from_base64 hash hex hextoraw inet6_aton inet6_ntoa
            inet_aton inet_ntoa insert instr is_ipv4 is_ipv4_compat is_ipv4_mapped is_ipv6 is_uuid lcase left length
            locate lower lpad ltrim make_set md5 mid oct octet_length ord position quote quote_ident rawtohex
            regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 sha2
            soundex space strcmp stringdecode stringencode stringtoutf8 substr substring substring_index to_base64
            to_char translate trim ucase uncompress uncompressed_length unhex updatexml upper utf8tostring uuid_to_bin
            weight_string
            """;

    private static final String TIMES = """
            adddate addtime convert_tz date date_add date_format date_sub date_trunc dateadd datediff day day_of_month
            day_of_week day_of_year dayname dayofmonth dayofweek dayofyear extract formatdatetime from_days from_unixtime
            get_format hour iso_day_of_week iso_week iso_year last_day makedate maketime microsecond minute month
            monthname parsedatetime period_add period_diff quarter sec_to_time second str_to_date subdate subtime time
            time_format time_to_sec timediff timestamp timestampadd timestampdiff to_days to_seconds unix_timestamp week
            weekday weekofyear year yearweek
            """;

    private static final String STRUCTURES = """
            array_append array_cat array_contains array_get array_slice cardinality trim_array unnest json_array
            json_array_append json_array_insert json_contains json_contains_path json_depth json_extract json_insert
            json_keys json_length json_merge json_merge_patch json_merge_preserve json_object json_overlaps json_pretty
            json_quote json_remove json_replace json_schema_valid json_search json_set json_table json_type json_unquote
            json_valid json_value from_vector string_to_vector to_vector vector_dim vector_to_string geomcollection
            geometrycollection linestring multilinestring multipoint multipolygon point polygon mbrcontains mbrcoveredby
            mbrcovers mbrdisjoint mbrequals mbrintersects mbroverlaps mbrtouches mbrwithin st_area st_asbinary
            st_asgeojson st_astext st_aswkb st_aswkt st_buffer st_centroid st_contains st_convexhull st_crosses
            st_difference st_dimension st_disjoint st_distance st_distance_sphere st_endpoint st_envelope st_equals
            st_geohash st_geometrytype st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersection st_intersects
            st_isclosed st_isempty st_issimple st_isvalid st_latfromgeohash st_latitude st_length st_linefromtext
            st_longfromgeohash st_longitude st_makeenvelope st_numpoints st_overlaps st_pointfromgeohash st_pointfromtext
            st_pointfromwkb st_pointn st_polyfromtext st_polygonfromtext st_simplify st_srid st_startpoint st_swapxy
            st_symdifference st_touches st_transform st_union st_within st_x st_y st_geomcollfromtext
            st_geometryfromtext st_geometryn st_numgeometries st_exteriorring st_mpolyfromtext st_mpointfromtext
            json_storage_size
            """;

    private static final String CHOICES = """
            benchmark casewhen cast coalesce convert decode default greatest grouping if ifnull isnull least name_const
            nullif nvl nvl2 sleep
            """;

    private static final String AGGREGATES = """
            avg bit_and bit_and_agg bit_or bit_or_agg bit_xor bit_xor_agg bool_and bool_or corr count covar_pop
            covar_samp cume_dist dense_rank every max median min percent_rank percentile_cont percentile_disc rank std
            stddev stddev_pop stddev_samp stddevp sum var_pop var_samp variance
            """;

    private static final Map<Dependence, Set<String>> NAMES = Map.of(
            Dependence.ARGUMENTS,
            words(SYNTAX + NUMBERS + TEXTS + TIMES + STRUCTURES + CHOICES + AGGREGATES),
            Dependence.ROW_ORDER,
            words("""
                    any_value array_agg first_value group_concat json_arrayagg json_objectagg lag last_value lead
                    listagg mode nth_value ntile row_number st_collect string_agg"""),
            Dependence.CLOCK,
            words("""
                    curdate current_date current_time current_timestamp curtime localtime localtimestamp now utc_date
                    utc_time utc_timestamp"""),
            Dependence.EACH_CALL,
            words("rand random random_bytes random_uuid secure_rand sys_guid sysdate uuid"));

    private KnownFunctions() {}

    static Dependence dependenceOf(String name) {
        return NAMES.entrySet().stream()
                .filter(known -> known.getValue().contains(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(Dependence.UNKNOWN);
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+", -1));
    }
}
