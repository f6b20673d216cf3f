/*
 * Rename inference: weighs the likeness of names against position.
 *
 * A survivor is a column that both sides have, and a gap is the stretch between two survivors.
 * ALTER TABLE keeps columns in order and adds new ones last. So a new name that stands before a
 * survivor belongs to an old column from the same gap. After the last survivor, a drop and an add
 * look just like a rename, and only the names can tell. Column numbers are not used: a restore or
 * a rebuild assigns new ones.
 */
#include "core/rename/rename.h"

#include "core/rename/candidates.h"
#include "core/rename/name_similarity.h"

/* The similarity that names need: alone, after the last survivor, and to choose within a gap. */
#define ENOUGH_ALONE 0.52
#define ENOUGH_AT_END 0.5
#define ENOUGH_IN_GAP 0.2

/* The confidence that position gives, before the names add to it. */
#define POSITION_CONFIDENCE 0.7
#define RETYPED_CONFIDENCE 0.5

/* Where an unmatched column stands among the survivors. */
typedef struct Place
{
	int gap;  /* the number of survivors before it */
	int rank; /* the number of unmatched columns before it in its gap */
} Place;

typedef struct Gap
{
	int source_start;
	int target_start;
	int removed;
	int added;
} Gap;

typedef struct Layout
{
	Place *source; /* parallel to the siblings */
	Place *target;
	Gap *gaps;
	int last_gap; /* the one after the last survivor */
} Layout;

typedef struct Inference
{
	DgSiblings source;
	DgSiblings target;
	const DgRenameEvidence *evidence;
	DgCandidates candidates;
	Layout layout;
	int placed; /* position is evidence for the target columns before this index */
} Inference;

typedef bool (*Admission)(const Inference *inference, const DgCandidate *candidate);

static void
pair(Inference *inference, int source, int target, double confidence)
{
	inference->source.items[source].match = target;
	inference->source.items[source].confidence = confidence;
	inference->target.items[target].match = source;
}

static bool
types_match(const Inference *inference, int source, int target)
{
	return inference->evidence->types_match(inference->source.items[source].column,
											inference->target.items[target].column,
											inference->evidence->context);
}

static bool
has_same_words(const Inference *inference, const DgCandidate *candidate)
{
	(void) inference;
	return candidate->similarity >= DG_SAME_WORDS;
}

static bool
is_alike(const Inference *inference, const DgCandidate *candidate)
{
	(void) inference;
	return candidate->similarity >= ENOUGH_ALONE;
}

/*
 * Could ALTER TABLE have made this pair? Each new name before the target needs an old column before
 * the source. Except in the last gap, the same holds for the names after them.
 */
static bool
is_alike_in_place(const Inference *inference, const DgCandidate *candidate)
{
	const Layout *layout = &inference->layout;
	Place from = layout->source[candidate->source];
	Place to = layout->target[candidate->target];
	const Gap *gap = &layout->gaps[from.gap];

	if (from.gap != to.gap || to.rank > from.rank)
		return false;
	if (from.gap == layout->last_gap)
		return candidate->similarity >= ENOUGH_AT_END;
	return gap->added - to.rank <= gap->removed - from.rank;
}

static bool
is_open(const Inference *inference, const DgCandidate *candidate, Admission admits)
{
	return inference->source.items[candidate->source].match < 0 &&
		   inference->target.items[candidate->target].match < 0 && admits(inference, candidate);
}

/* Best first. A column with two equally good partners may have been split, and gets neither. */
static void
pair_untied(Inference *inference, Admission admits)
{
	const DgCandidate *items = inference->candidates.items;
	int count = inference->candidates.count;
	int *source_offers = dg_alloc(sizeof(int) * (size_t) inference->source.count);
	int *target_offers = dg_alloc(sizeof(int) * (size_t) inference->target.count);

	for (int first = 0, end = 0; first < count; first = end)
	{
		dg_checkpoint();
		for (; end < count && items[end].similarity == items[first].similarity; end++)
			if (is_open(inference, &items[end], admits))
			{
				source_offers[items[end].source]++;
				target_offers[items[end].target]++;
			}
		for (const DgCandidate *tied = &items[first]; tied < &items[end]; tied++)
		{
			int *from = &source_offers[tied->source];
			int *to = &target_offers[tied->target];

			if (!is_open(inference, tied, admits))
				continue;
			if (*from == 1 && *to == 1)
				pair(inference, tied->source, tied->target, tied->similarity);
			else if (*from == 1)
				*from = 0;
			else if (*to == 1)
				*to = 0;
		}
	}
	dg_free(source_offers);
	dg_free(target_offers);
}

/* Twice, since a tie is settled once one of the rivals has found another partner. */
static void
pair_by_name(Inference *inference, Admission admits)
{
	pair_untied(inference, admits);
	pair_untied(inference, admits);
}

/* Places the unmatched columns in [start, end) in a gap, and returns how many there are. */
static int
place_columns(DgSiblings siblings, Place *places, int start, int end, int gap)
{
	int rank = 0;

	for (int i = start; i < end; i++)
		if (siblings.items[i].match < 0)
			places[i] = (Place){gap, rank++};
	return rank;
}

static const Gap *
close_gap(Inference *inference, int source_end, int target_end)
{
	Layout *layout = &inference->layout;
	Gap *gap = &layout->gaps[layout->last_gap];

	gap->removed = place_columns(inference->source, layout->source, gap->source_start, source_end,
								 layout->last_gap);
	gap->added = place_columns(inference->target, layout->target, gap->target_start, target_end,
							   layout->last_gap);
	return gap;
}

/*
 * Finds the gaps between survivors. False if ALTER TABLE is unlikely to have left this order, as
 * in a rebuilt table or view, where position means nothing.
 */
static bool
read_layout(Inference *inference)
{
	Layout *layout = &inference->layout;
	int added_again = 0;

	layout->last_gap = 0;
	for (int i = 0; i < inference->target.count; i++)
	{
		int partner = inference->target.items[i].match;
		const Gap *gap;

		if (partner < 0)
			continue;

		/* A column that was dropped and added again is out of order, as are all after it. */
		if (added_again > 0 || partner < layout->gaps[layout->last_gap].source_start)
		{
			added_again++;
			continue;
		}
		gap = close_gap(inference, partner, i);
		if (gap->added > gap->removed)
			return false;
		layout->gaps[++layout->last_gap] = (Gap){partner + 1, i + 1, 0, 0};
	}
	close_gap(inference, inference->source.count, inference->target.count);
	return added_again * 2 < layout->last_gap || added_again == 0;
}

static void
pair_in_place(Inference *inference, int source, int target)
{
	DgName *old_name = dg_name_read(inference->source.items[source].name);
	DgName *new_name = dg_name_read(inference->target.items[target].name);
	double base = types_match(inference, source, target) ? POSITION_CONFIDENCE : RETYPED_CONFIDENCE;

	dg_checkpoint();
	pair(inference, source, target,
		 base + (1 - POSITION_CONFIDENCE) * dg_name_similarity(old_name, new_name));
	dg_free(old_name);
	dg_free(new_name);
}

static int
next_unmatched(DgSiblings siblings, int from)
{
	while (from < siblings.count && siblings.items[from].match >= 0)
		from++;
	return from;
}

/* A gap that lost as many names as it gained: each new name has an old one's place. */
static void
fill_even_gap(Inference *inference, const Gap *gap, bool may_retype)
{
	int source = gap->source_start;
	int target = gap->target_start;

	for (int i = 0; i < gap->added; i++, source++, target++)
	{
		source = next_unmatched(inference->source, source);
		target = next_unmatched(inference->target, target);
		if (may_retype || types_match(inference, source, target))
			pair_in_place(inference, source, target);
	}
}

/* One new name where several were lost: it is the one with its type, if only one had that. */
static void
fill_by_type(Inference *inference, const Gap *gap)
{
	int target = next_unmatched(inference->target, gap->target_start);
	int source = gap->source_start;
	int fitting = 0;
	int found = -1;

	for (int i = 0; i < gap->removed; i++, source++)
	{
		source = next_unmatched(inference->source, source);
		if (types_match(inference, source, target))
		{
			fitting++;
			found = source;
		}
	}
	if (fitting == 1)
		pair_in_place(inference, found, target);
}

static void
pair_by_position(Inference *inference, bool may_retype)
{
	for (int i = 0; i < inference->layout.last_gap; i++)
	{
		const Gap *gap = &inference->layout.gaps[i];

		if (gap->added == gap->removed)
			fill_even_gap(inference, gap, may_retype);
		else if (gap->added == 1)
			fill_by_type(inference, gap);
	}
}

/* False, with nothing paired, if position means nothing here. */
static bool
pair_in_relation(Inference *inference)
{
	Layout *layout = &inference->layout;
	bool in_order;

	layout->source = dg_alloc(sizeof(Place) * (size_t) inference->source.count);
	layout->target = dg_alloc(sizeof(Place) * (size_t) inference->target.count);
	layout->gaps = dg_alloc(sizeof(Gap) * ((size_t) inference->target.count + 1));
	in_order = read_layout(inference);
	if (in_order)
	{
		inference->placed = layout->gaps[layout->last_gap].target_start;
		pair_by_position(inference, true);
		pair_by_name(inference, is_alike_in_place);

		/* Inferred pairs now count as survivors. That is weaker evidence, so types must match. */
		if (read_layout(inference))
			pair_by_position(inference, false);
	}
	dg_free(layout->source);
	dg_free(layout->target);
	dg_free(layout->gaps);
	return in_order;
}

/* price_usd to price_eur may be a rename, or the loss of one column and the gain of another. */
static void
mark_doubtful_pairs(Inference *inference)
{
	for (int i = 0; i < inference->source.count; i++)
	{
		DgSibling *old = &inference->source.items[i];

		if (old->confidence > 0 && old->match >= inference->placed)
			old->is_doubtful =
				dg_name_replaces_word(old->name, inference->target.items[old->match].name);
	}
}

void
dg_infer_renames(DgSiblings source, DgSiblings target, const DgRenameEvidence *evidence)
{
	Inference inference = {.source = source, .target = target, .evidence = evidence};

	if (next_unmatched(source, 0) == source.count || next_unmatched(target, 0) == target.count)
		return;
	inference.candidates = dg_rename_candidates(
		source, target, evidence, evidence->positional ? ENOUGH_IN_GAP : ENOUGH_ALONE);
	pair_by_name(&inference, has_same_words);
	if (!evidence->positional || !pair_in_relation(&inference))
		pair_by_name(&inference, is_alike);
	mark_doubtful_pairs(&inference);
	dg_free(inference.candidates.items);
}
