package dev.snowshard.id.internal.publicid;

import dev.snowshard.id.IdSetupException;
import java.util.stream.IntStream;

/**
 * The Hashids scheme with its default alphabet, for all 63 bits; hashids-java stops at 53. A text is a lottery
 * character, then each number in a freshly shuffled base 44, with separators between, and guards and padding around.
 */
public final class Hashids {
    static final int LONGEST = 255;
    private static final String SEPARATORS = "cfhistuCFHISTU";
    private static final String OTHERS = "abdegjklmnopqrvwxyzABDEGJKLMNOPQRVWXYZ1234567890";
    private static final int GUARDS = 4;

    private final int[] salt;
    private final int minLength;
    private final String separators;
    private final String guards;
    private final String digits;

    public Hashids(String salt, int minLength) {
        if (salt.isBlank()) {
            throw new IdSetupException("A Hashids salt for public ids is blank.", "Give it some text.");
        }
        if (minLength < 0 || minLength > LONGEST) {
            throw new IdSetupException(
                    "The minimum length of Hashids tokens is " + minLength + ".",
                    "Give one from 0 to " + LONGEST + ".");
        }
        this.salt = salt.codePoints().limit(OTHERS.length()).toArray();
        this.minLength = minLength;
        this.separators = shuffle(SEPARATORS, this.salt);
        String others = shuffle(OTHERS, this.salt);
        this.guards = others.substring(0, GUARDS);
        this.digits = others.substring(GUARDS);
    }

    String encode(long[] numbers) {
        int checksum = IntStream.range(0, numbers.length)
                .map(i -> (int) (numbers[i] % (100 + i)))
                .sum();
        char lottery = digits.charAt(checksum % digits.length());
        var text = new StringBuilder().append(lottery);
        String alphabet = digits;
        for (int i = 0; i < numbers.length; i++) {
            alphabet = next(alphabet, lottery);
            int start = text.length();
            long rest = numbers[i];
            do {
                text.insert(start, alphabet.charAt((int) (rest % alphabet.length())));
                rest /= alphabet.length();
            } while (rest > 0);
            if (i < numbers.length - 1) {
                text.append(separators.charAt((int) (numbers[i] % (text.charAt(start) + i) % separators.length())));
            }
        }
        return pad(text, checksum, alphabet);
    }

    /** The first number if the text is valid, and any value if it is not. */
    long guessFirst(String text) {
        int start = IntStream.range(0, text.length())
                        .filter(at -> guards.indexOf(text.charAt(at)) >= 0)
                        .findFirst()
                        .orElse(-1)
                + 1;
        if (start == text.length()) {
            return -1;
        }
        String alphabet = next(digits, text.charAt(start));
        long number = 0;
        for (int at = start + 1; at < text.length() && alphabet.indexOf(text.charAt(at)) >= 0; at++) {
            number = number * alphabet.length() + alphabet.indexOf(text.charAt(at));
        }
        return number;
    }

    private String pad(StringBuilder text, int checksum, String lastAlphabet) {
        if (text.length() < minLength) {
            text.insert(0, guards.charAt((checksum + text.charAt(0)) % GUARDS));
        }
        if (text.length() < minLength) {
            text.append(guards.charAt((checksum + text.charAt(2)) % GUARDS));
        }
        String alphabet = lastAlphabet;
        while (text.length() < minLength) {
            alphabet = shuffle(alphabet, alphabet.chars().toArray());
            int half = alphabet.length() / 2;
            text.insert(0, alphabet.substring(half)).append(alphabet, 0, half);
            if (text.length() > minLength) {
                int cut = (text.length() - minLength) / 2;
                return text.substring(cut, cut + minLength);
            }
        }
        return text.toString();
    }

    /** The next number's digits: shuffled by the lottery character, the salt and the digits before, in a row. */
    private String next(String alphabet, char lottery) {
        int[] key = new int[alphabet.length()];
        key[0] = lottery;
        for (int i = 1; i < key.length; i++) {
            key[i] = i <= salt.length ? salt[i - 1] : alphabet.charAt(i - 1 - salt.length);
        }
        return shuffle(alphabet, key);
    }

    private static String shuffle(String text, int[] key) {
        char[] letters = text.toCharArray();
        int sum = 0;
        for (int last = letters.length - 1; last > 0; last--) {
            int at = (letters.length - 1 - last) % key.length;
            sum += key[at];
            int other = (key[at] + at + sum) % last;
            char moved = letters[last];
            letters[last] = letters[other];
            letters[other] = moved;
        }
        return new String(letters);
    }
}
