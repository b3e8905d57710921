/* Hashing and strings: counts the words of a text in a hash table, and spell-checks a few. */
#include <ctype.h>
#include <string.h>

#include "bench.h"

enum { TEXT_SIZE = 20000, SLOTS = 2048, LONGEST = 15 };

static char text[TEXT_SIZE + LONGEST + 2];
static struct entry {
    char word[LONGEST + 1];
    int count;
} table[SLOTS];

static void write_text(void)
{
    static const char *const syllables[] = {"ka", "Ri", "mon", "te", "Su", "lor", "an", "vik", "e", "sha"};
    char *end = text;
    while (end < text + TEXT_SIZE) {
        for (int count = 1 + random_below(4); count > 0; count--) {
            strcpy(end, syllables[random_below(10)]);
            end += strlen(end);
        }
        *end++ = " ,. \n"[random_below(5)];
    }
    *end = '\0';
}

static struct entry *look_up(const char *word)
{
    uint32_t hash = 2166136261UL;
    for (const char *c = word; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619UL;
    unsigned slot = hash % SLOTS;
    while (table[slot].count && strcmp(table[slot].word, word) != 0)
        slot = (slot + 1) % SLOTS;
    return &table[slot];
}

static void count_words(void)
{
    char word[LONGEST + 1];
    int length = 0;
    for (const char *c = text; *c; c++) {
        if (isalpha((unsigned char)*c)) {
            word[length++] = tolower((unsigned char)*c);
        } else if (length > 0) {
            word[length] = '\0';
            length = 0;
            struct entry *entry = look_up(word);
            if (entry->count++ == 0)
                strcpy(entry->word, word);
        }
    }
}

static int edit_distance(const char *a, const char *b)
{
    int row[LONGEST + 1], length = (int)strlen(b);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int best = diagonal + (a[i] != b[j - 1]);
            diagonal = row[j];
            if (row[j] + 1 < best)
                best = row[j] + 1;
            if (row[j - 1] + 1 < best)
                best = row[j - 1] + 1;
            row[j] = best;
        }
    }
    return row[length];
}

int main(void)
{
    for (int round = 0; round < ROUNDS(900); round++) {
        memset(table, 0, sizeof table);
        write_text();
        count_words();
        for (int slot = 0; slot < SLOTS; slot++)
            if (table[slot].count)
                check(table[slot].count * edit_distance(table[slot].word, "karimonte"));
    }
    return report("words");
}
