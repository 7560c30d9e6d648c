/* Most changes to bytes only break a file's syntax. Half of the mutations therefore replace a whole word, with an
 * awkward value or with another word of the same input, so that the code behind the parser is reached. */
#include "base/list.h"

#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static const char *const awkward[] = {
    "0",
    "1",
    "2",
    "-1",
    "100",
    "2147483647",
    "2147483648",
    "9223372036854775807",
    "1e308",
    "1e-9",
    "0.5",
    "0%",
    "100%",
    "1000000%",
    "8Ei",
    "2147483647%",
    "1m",
    "0s",
    "1ms",
    "never",
    "36500d",
    "null",
    "true",
    "false",
    "\"\"",
    "[]",
    "{}",
    "[null]",
    "[{}]",
    "[[]]",
    "{a: null}",
    "\"\\e[2J\\n\"",
    "{exponential: 36500d}",
    "{uniform: [0s, 0s]}",
    "9999-12-31T23:59:59Z",
    "0001-01-01T00:00:00Z",
};

typedef struct {
    size_t start, length;
} Word;

static bool is_in_word(uint8_t byte)
{
    return g_ascii_isalnum(byte) || (byte && strchr("-./%_", byte));
}

static Word pick_word(const uint8_t *data, size_t size, unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % size;
    /* A value follows a colon, and keys are better left alone. */
    const uint8_t *colon = rand_r(seed) % 4 ? memchr(data + start, ':', size - start) : NULL;
    if (colon)
        start = (size_t)(colon - data);
    while (start < size && !is_in_word(data[start]))
        start++;
    size_t end = start;
    while (start > 0 && is_in_word(data[start - 1]))
        start--;
    while (end < size && is_in_word(data[end]))
        end++;
    return (Word){start, end - start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (!size || rand_r(&seed) % 2)
        return LLVMFuzzerMutate(data, size, room);
    Word old = pick_word(data, size, &seed), other = pick_word(data, size, &seed);
    g_autofree char *word = rand_r(&seed) % 3 ? g_strdup(awkward[(size_t)rand_r(&seed) % G_N_ELEMENTS(awkward)])
                                              : g_strndup((const char *)data + other.start, other.length);
    size_t length = strlen(word), end = old.start + old.length;
    if (size - old.length + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + old.start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[old.start + i] = (uint8_t)word[i];
    return size - old.length + length;
}
