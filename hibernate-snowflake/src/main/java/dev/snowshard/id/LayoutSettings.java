package dev.snowshard.id;

import dev.snowshard.id.internal.SettingNames;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a layout and an epoch as people, and YAML parsers, write them. */
final class LayoutSettings {
    // 53 bits are exact in JavaScript, and leave the 8 sequence bits that the default 240 slots need.
    private static final Map<String, String> NAMED =
            Map.of("", "41/10/12", "TWITTER", "41/10/12", "JAVASCRIPT", "40/5/8");
    private static final Instant DEFAULT_EPOCH = Instant.parse("2026-01-01T00:00:00Z");

    private static final Pattern WIDTHS = Pattern.compile("(\\d{1,3}) */ *(\\d{1,3}) */ *(\\d{1,3})");
    // A number of another length is a year, a date or seconds far more often than it is meant as milliseconds.
    private static final Pattern MILLIS = Pattern.compile("(0|\\d{12,13})L?");
    private static final Pattern DATE = Pattern.compile("(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)"
            + "(?:[T ](?<hour>\\d\\d?)(?<rest>:[\\d:.]+))? ?(?:(?<zone>Z|UTC|GMT|[-+][\\d:]+)(?:\\[[\\w/+-]+])?)?");

    private LayoutSettings() {}

    static IdLayout parse(@Nullable String layout, @Nullable String epoch) {
        String text = tidy(layout);
        Matcher widths = WIDTHS.matcher(NAMED.getOrDefault(text, text));
        if (!widths.matches()) {
            throw new IdSetupException(
                    SettingNames.LAYOUT + " is '" + layout + "', which is not a layout.",
                    "Use 'twitter', 'javascript', or the bits of time, node and sequence, as in 41/10/12.");
        }
        return new IdLayout(
                Integer.parseInt(widths.group(1)),
                Integer.parseInt(widths.group(2)),
                Integer.parseInt(widths.group(3)),
                epoch(epoch));
    }

    private static Instant epoch(@Nullable String setting) {
        String text = tidy(setting);
        if (text.isEmpty()) {
            return DEFAULT_EPOCH;
        }
        Matcher millis = MILLIS.matcher(text.replace("_", ""));
        if (millis.matches()) {
            return Instant.ofEpochMilli(Long.parseLong(millis.group(1)));
        }
        Matcher date = DATE.matcher(text);
        try {
            return date.matches() ? fromDate(date) : fromDateToString(text);
        } catch (DateTimeException e) {
            throw new IdSetupException(
                    SettingNames.EPOCH + " is '" + setting + "', which is not an instant.",
                    "Write it as 2026-01-01, as 2026-01-01T00:00:00Z, or as milliseconds (not seconds) since 1970.",
                    e);
        }
    }

    private static Instant fromDate(Matcher date) {
        LocalDate day = LocalDate.of(
                Integer.parseInt(date.group("year")),
                Integer.parseInt(date.group("month")),
                Integer.parseInt(date.group("day")));
        String hour = date.group("hour");
        LocalTime time = hour == null
                ? LocalTime.MIDNIGHT
                : LocalTime.parse("0".repeat(2 - hour.length()) + hour + date.group("rest"));
        String zone = date.group("zone");
        return day.atTime(time)
                .atZone(zone == null ? ZoneOffset.UTC : ZoneId.of(zone))
                .toInstant();
    }

    // Unlike java.time, SimpleDateFormat reads an ambiguous name such as CST as this JVM's zone, which wrote it.
    @SuppressWarnings("JavaUtilDate")
    private static Instant fromDateToString(String text) {
        var format = new SimpleDateFormat("EEE MMM dd HH:mm:ss zzz yyyy", Locale.US);
        format.setLenient(false);
        var position = new ParsePosition(0);
        Date date = format.parse(text, position);
        if (date == null || position.getIndex() < text.length()) {
            throw new DateTimeException("Not a known way to write a date: " + text);
        }
        return date.toInstant();
    }

    private static String tidy(@Nullable String setting) {
        return setting == null ? "" : setting.strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT);
    }
}
