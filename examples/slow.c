/* Counts the distinct words of a made-up text, with a hot spot for a profiler to find. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	WORD_COUNT = 120000,
	VOCABULARY = 20000,
	BUCKETS = 64,
};

struct entry {
	struct entry *next;
	long count;
	char word[16];
};

static struct entry *table[BUCKETS];

static unsigned hash(const char *word)
{
	unsigned value = 5381;
	while (*word)
		value = value * 33 + (unsigned char)*word++;
	return value;
}

static struct entry *find(struct entry *entry, const char *word)
{
	while (entry && strcmp(entry->word, word) != 0)
		entry = entry->next;
	return entry;
}

__attribute__((noinline)) static int count_word(const char *word)
{
	struct entry **bucket = &table[hash(word) % BUCKETS], *entry = find(*bucket, word);
	int is_new = !entry;
	if (is_new) {
		if (!(entry = calloc(1, sizeof(*entry))))
			exit(1);
		snprintf(entry->word, sizeof(entry->word), "%s", word);
		entry->next = *bucket;
		*bucket = entry;
	}
	entry->count++;
	return is_new;
}

__attribute__((noinline)) static int make_word(char word[16], unsigned *seed)
{
	*seed = *seed * 1103515245 + 12345;
	return snprintf(word, 16, "w%u", (*seed >> 8) % VOCABULARY) > 0;
}

int main(void)
{
	unsigned seed = 1;
	int distinct = 0;
	char word[16];
	for (int i = 0; i < WORD_COUNT && make_word(word, &seed); i++)
		distinct += count_word(word);
	printf("%d distinct words\n", distinct);
	return 0;
}
