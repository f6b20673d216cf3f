/*
 * The similarity of names: their words are paired, allowing for inflections, abbreviations and
 * typos, and the score is the share that found a partner. Every test is linear in the letters.
 */
#include "core/rename/name_similarity.h"

#include <string.h>

/* What a pair of words is worth, by how they are alike. */
#define INFLECTED 0.98
#define MISSPELLED 0.85
#define ABBREVIATED 0.8
#define EXTENDED 0.5

/* The weight of a word that says little. Any other weighs 1. */
#define FILLER_WEIGHT 0.4

/* The score of a name that is another with letters joined to one end. */
#define COMPOUNDED 0.6

/* Factors for the score when all words are paired, a number differs, or a word was replaced. */
#define REORDERED 0.97
#define RENUMBERED 0.4
#define REPLACED 0.9

/* A name that only gained or lost words scores this, and half of the share that it kept. */
#define CONTAINED 0.4

/* Longer words are only tested for equality, which keeps huge names as cheap as others. */
#define LONGEST_COMPARED 64

typedef struct Word
{
	const char *letters; /* lower case, not terminated */
	int length;
	bool is_number;
	uint64_t hash; /* of its letters */
	uint64_t stem; /* the same, without an inflection */
	double weight;
} Word;

struct DgName
{
	Word whole; /* without separators */
	Word words[DG_MOST_WORDS];
	int count;
	double weight;
	char letters[];
};

/* Which words of one name have a partner in the other. */
typedef struct Pairing
{
	const DgName *name;
	bool paired[DG_MOST_WORDS];
	int left;
} Pairing;

/* clang-format off */
/* Words that so many names have that sharing one says little. */
static const char *const fillers[] = {
	"id", "at", "is", "has", "of", "on", "by", "to", "for", "in", "per", "the", "with",
};

/* Abbreviations that no rule finds. */
static const char *const short_forms[][2] = {
	{"no", "number"}, {"id", "identifier"}, {"tx", "transaction"},
	{"txn", "transaction"}, {"acct", "account"}, {"dept", "department"},
};

static const char *const inflections[] = {"ies", "ied", "ing", "es", "ed", "s", "e", "y"};
/* clang-format on */

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool
is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool
is_lower(char c)
{
	return (c >= 'a' && c <= 'z') || (c & 0x80) != 0;
}

static uint64_t
hash_letters(const char *letters, int length)
{
	uint64_t hash = UINT64_C(14695981039346656037);

	for (int i = 0; i < length; i++)
		hash = (hash ^ (unsigned char) letters[i]) * UINT64_C(1099511628211);

	/* Hashes are summed, and sums of plain FNV hashes collide for words that end alike. */
	hash = (hash ^ (hash >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
	return hash ^ (hash >> 29);
}

static bool
word_is(const Word *word, const char *text)
{
	return text != NULL && text[0] == word->letters[0] &&
		   strncmp(text, word->letters, (size_t) word->length) == 0 && text[word->length] == '\0';
}

static int
stem_length(const Word *word)
{
	for (int i = 0; i < DG_LENGTH(inflections); i++)
	{
		int ending = (int) strlen(inflections[i]);
		int stem = word->length - ending;

		if (stem >= 3 && memcmp(word->letters + stem, inflections[i], (size_t) ending) == 0 &&
			!(word->letters[stem] == 's' && word->letters[stem - 1] == 's'))
			return stem;
	}
	return word->length;
}

static void
describe_word(Word *word)
{
	word->is_number = is_digit(word->letters[0]);
	while (word->is_number && word->length > 1 && word->letters[0] == '0')
	{
		word->letters++;
		word->length--;
	}
	word->hash = hash_letters(word->letters, word->length);
	word->stem = hash_letters(word->letters, stem_length(word));
	word->weight = word->is_number || word->length == 1 ? FILLER_WEIGHT : 1;
	for (int i = 0; i < DG_LENGTH(fillers); i++)
		if (word_is(word, fillers[i]))
			word->weight = FILLER_WEIGHT;
}

/* Does a word start here without a separator? As in address|2, user|Name, HTTP|Status; not IDs. */
static bool
starts_word(const char *at)
{
	if (is_digit(at[-1]) != is_digit(at[0]))
		return true;
	return is_upper(at[0]) && (is_lower(at[-1]) || (is_lower(at[1]) && strcmp(at + 1, "s") != 0));
}

DgName *
dg_name_read(const char *name)
{
	DgName *result = dg_alloc(sizeof(DgName) + strlen(name) + 1);
	char *next = result->letters;
	bool in_word = false;
	uint64_t numbers = 0;

	for (const char *at = name; *at != '\0'; at++)
	{
		if (!is_lower(*at) && !is_upper(*at) && !is_digit(*at))
		{
			in_word = false;
			continue;
		}
		if ((!in_word || starts_word(at)) && result->count < DG_MOST_WORDS)
			result->words[result->count++].letters = next;
		in_word = true;
		*next++ = (char) (is_upper(*at) ? *at - 'A' + 'a' : *at);
		result->words[result->count - 1].length++;
	}
	for (int i = 0; i < result->count; i++)
	{
		Word *word = &result->words[i];

		describe_word(word);
		result->weight += word->weight;

		/* Words may change places, but numbers may not: row 1, cell 2 is not row 2, cell 1. */
		if (word->is_number)
			word->stem *= 2 * numbers++ + 1;
	}
	result->whole.letters = result->letters;
	result->whole.length = (int) (next - result->letters);
	result->whole.hash = hash_letters(result->letters, result->whole.length);
	return result;
}

static int
shared_start(const Word *shorter, const Word *longer)
{
	int length = 0;

	while (length < shorter->length && shorter->letters[length] == longer->letters[length])
		length++;
	return length;
}

static bool
ends_match(const Word *shorter, const Word *longer, int length)
{
	return memcmp(shorter->letters + shorter->length - length,
				  longer->letters + longer->length - length, (size_t) length) == 0;
}

/* The shorter word with another joined to either end: name and username. */
static bool
is_compound(const Word *shorter, const Word *longer)
{
	return shorter->length >= 4 && longer->length >= shorter->length + 4 &&
		   (shared_start(shorter, longer) == shorter->length ||
			ends_match(shorter, longer, shorter->length));
}

/* One letter added, swapped or wrong. Not in short words, where date and data are unrelated. */
static bool
is_typo(const Word *shorter, const Word *longer)
{
	int at;
	int rest;

	if (shorter->length < 4 || longer->length - shorter->length > 1)
		return false;
	at = shared_start(shorter, longer);
	rest = shorter->length - at;
	if (at == 0 || at == longer->length || is_digit(longer->letters[at]))
		return false;
	if (longer->length > shorter->length)
		return ends_match(shorter, longer, rest);
	if (rest >= 2 && shorter->letters[at] == longer->letters[at + 1] &&
		shorter->letters[at + 1] == longer->letters[at])
		return ends_match(shorter, longer, rest - 2);
	return shorter->length >= 6 && rest > 1 && ends_match(shorter, longer, rest - 1);
}

/* The longer word with its vowels, and perhaps more, left out: qty, msg. */
static bool
is_skeleton(const Word *shorter, const Word *longer)
{
	int found = 1;

	for (int i = 1; i < longer->length && found < shorter->length; i++)
		if (longer->letters[i] == shorter->letters[found] && !strchr("aeiou", longer->letters[i]))
			found++;
	return found == shorter->length;
}

static double
word_likeness(const Word *a, const Word *b)
{
	const Word *shorter = a->length <= b->length ? a : b;
	const Word *longer = shorter == a ? b : a;

	if (a->is_number || shorter->length < 2 || longer->length > LONGEST_COMPARED)
		return 0;
	if (a->letters[0] != b->letters[0])
		return is_compound(shorter, longer) ? EXTENDED : 0;
	if (shared_start(shorter, longer) == shorter->length && shorter->length >= 3)
	{
		if (longer->length == shorter->length + 1 && shorter->length >= 5)
			return MISSPELLED;
		return shorter->length <= 4 && longer->length > shorter->length + 1 ? ABBREVIATED
																			: EXTENDED;
	}
	if (is_typo(shorter, longer))
		return MISSPELLED;
	if (shorter->length > 4 || longer->length < shorter->length + 2)
		return 0;
	for (int i = 0; i < DG_LENGTH(short_forms); i++)
		if (word_is(shorter, short_forms[i][0]) && word_is(longer, short_forms[i][1]))
			return ABBREVIATED;
	return shorter->weight == 1 && is_skeleton(shorter, longer) ? ABBREVIATED : 0;
}

static double
stem_likeness(const Word *a, const Word *b)
{
	if (a->stem != b->stem)
		return 0;
	return a->hash == b->hash ? 1 : INFLECTED;
}

/* Marks the word as paired, and returns its weight. */
static double
take_word(Pairing *side, int index)
{
	side->paired[index] = true;
	side->left--;
	return side->name->words[index].weight;
}

/* Pairs the free words that are alike by this measure, and returns the weight that they earn. */
static double
pair_words(Pairing *a, Pairing *b, double (*measure)(const Word *, const Word *))
{
	double earned = 0;

	for (int i = 0; i < a->name->count; i++)
		for (int j = 0; j < b->name->count && !a->paired[i]; j++)
		{
			double likeness = b->paired[j] ? 0 : measure(&a->name->words[i], &b->name->words[j]);

			if (likeness > 0)
				earned += likeness * (take_word(a, i) + take_word(b, j));
		}
	return earned;
}

static bool
spells_initials(const Word *word, const Pairing *side, int first)
{
	for (int i = 0; i < word->length; i++)
		if (side->paired[first + i] || side->name->words[first + i].letters[0] != word->letters[i])
			return false;
	return true;
}

/* Pairs a word such as dob with the words that it stands for. */
static double
pair_initials(Pairing *brief, Pairing *full)
{
	double earned = 0;

	for (int i = 0; i < brief->name->count; i++)
	{
		const Word *word = &brief->name->words[i];

		for (int j = 0; j + word->length <= full->name->count && !brief->paired[i]; j++)
		{
			if (word->weight < 1 || !spells_initials(word, full, j))
				continue;
			earned += ABBREVIATED * take_word(brief, i);
			for (int k = 0; k < word->length; k++)
				earned += ABBREVIATED * take_word(full, j + k);
		}
	}
	return earned;
}

/* Whether each name has a number or a single letter left over, as the members of a series do. */
static bool
is_renumbered(const Pairing *a, const Pairing *b)
{
	for (int i = 0; i < a->name->count; i++)
		for (int j = 0; j < b->name->count && !a->paired[i]; j++)
		{
			const Word *one = &a->name->words[i];
			const Word *other = &b->name->words[j];

			if (!b->paired[j] &&
				((one->is_number && other->is_number) || (one->length == 1 && other->length == 1)))
				return true;
		}
	return false;
}

/* Pairs the free words that are typos, abbreviations or initials of each other. */
static double
pair_respelled_words(Pairing *a, Pairing *b)
{
	double earned = pair_words(a, b, word_likeness);

	earned += pair_initials(a, b);
	return earned + pair_initials(b, a);
}

/* For words that run together, as in zipcode: a typo, or one name at either end of the other. */
static double
letters_likeness(const DgName *a, const DgName *b)
{
	const DgName *shorter = a->whole.length <= b->whole.length ? a : b;
	const Word *part = &shorter->whole;
	const Word *whole = shorter == a ? &b->whole : &a->whole;

	if (whole->length > LONGEST_COMPARED || (a->count > 1 && b->count > 1))
		return 0;
	if (is_typo(part, whole) && a->count != b->count)
		return MISSPELLED;
	return is_compound(part, whole) ? COMPOUNDED : 0;
}

double
dg_name_similarity(const DgName *a, const DgName *b)
{
	Pairing one = {.name = a, .left = a->count};
	Pairing other = {.name = b, .left = b->count};
	double share;
	double letters;

	if (a->count == 0 || b->count == 0)
		return 0;
	share = pair_words(&one, &other, stem_likeness);
	if (is_renumbered(&one, &other))
		return RENUMBERED * share / (a->weight + b->weight);
	if (a->whole.hash == b->whole.hash)
		return 1;
	share += pair_respelled_words(&one, &other);
	share /= a->weight + b->weight;

	if (one.left == 0 && other.left == 0)
		share *= REORDERED;
	else if (one.left == 0 || other.left == 0)
		share = CONTAINED + share / 2;
	else
		share *= REPLACED;
	letters = letters_likeness(a, b);
	return share > letters ? share : letters;
}

bool
dg_name_replaces_word(const char *old_name, const char *new_name)
{
	DgName *a = dg_name_read(old_name);
	DgName *b = dg_name_read(new_name);
	Pairing one = {.name = a, .left = a->count};
	Pairing other = {.name = b, .left = b->count};
	bool has_same_letters = a->whole.hash == b->whole.hash;

	(void) pair_words(&one, &other, stem_likeness);
	(void) pair_respelled_words(&one, &other);
	dg_free(a);
	dg_free(b);
	return !has_same_letters && one.left > 0 && other.left > 0;
}

int
dg_name_keys(const DgName *name, uint64_t keys[DG_MOST_NAME_KEYS])
{
	const Word *whole = &name->whole;
	int edge = whole->length < 3 ? whole->length : 3;
	uint64_t all_words = 0;
	int count = 0;

	/* A sum ignores word order. Leaving out one word gives the key of a name that lacks it. */
	for (int i = 0; i < name->count; i++)
		all_words += name->words[i].stem;
	keys[count++] = whole->hash;
	keys[count++] = all_words;
	for (int i = 0; i < name->count && name->count > 2; i++)
		keys[count++] = all_words - name->words[i].stem;
	for (int i = 0; i < name->count && name->count > 1; i++)
		keys[count++] = name->words[i].stem;
	keys[count++] = hash_letters(whole->letters, edge) + 1;
	keys[count++] = hash_letters(whole->letters + whole->length - edge, edge) + 2;
	return count;
}
