/* Rename inference, from names alone and with position. */
#include <string.h>

#include "core/rename/rename.h"
#include "unit.h"

static long type_comparisons;

static bool
same_type(const DgColumn *source, const DgColumn *target, const void *context)
{
	(void) context;
	type_comparisons++;
	return dg_same(source->type, target->type);
}

static void
add_sibling(DgSiblings *siblings, const char *name, const char *type)
{
	DgColumn *column = dg_alloc(sizeof(DgColumn));

	column->name = name;
	column->type = type;
	column->number = siblings->count + 1;
	DG_APPEND(*siblings, ((DgSibling){.column = column, .name = name, .match = -1}));
}

/* From "id:integer name", where a type left out is text. */
static DgSiblings
siblings_of(const char *list)
{
	DgSiblings siblings = {0};

	for (char *name = strtok(dg_format("%s", list), " "); name != NULL; name = strtok(NULL, " "))
	{
		char *colon = strchr(name, ':');

		if (colon != NULL)
			*colon = '\0';
		add_sibling(&siblings, name, colon != NULL ? colon + 1 : "text");
	}
	return siblings;
}

static DgSiblings
infer(const char *before, DgSiblings target, bool positional)
{
	DgSiblings source = siblings_of(before);
	DgRenameEvidence evidence = {positional, same_type, NULL};

	for (int i = 0; i < source.count; i++)
		for (int j = 0; j < target.count; j++)
			if (dg_same(source.items[i].name, target.items[j].name))
			{
				source.items[i].match = j;
				target.items[j].match = i;
			}
	dg_infer_renames(source, target, &evidence);
	return source;
}

/* The inferred renames, as "old>new old>new". A doubtful one ends in "?". */
static const char *
renames(const char *before, const char *after, bool positional)
{
	DgSiblings target = siblings_of(after);
	DgSiblings source = infer(before, target, positional);
	DgStrings found = {0};

	for (int i = 0; i < source.count && target.count > 0; i++)
	{
		const DgSibling *old = &source.items[i];

		if (old->match < 0 || dg_same(old->name, target.items[old->match].name))
			continue;
		EXPECT_INT(target.items[old->match].match, i);
		EXPECT(old->confidence > 0 && old->confidence <= 1);
		DG_APPEND(found, dg_format("%s>%s%s", old->name, target.items[old->match].name,
								   old->is_doubtful ? "?" : ""));
	}
	return dg_strings_join(found, " ");
}

static double
confidence(const char *before, const char *after, bool positional)
{
	return infer(before, siblings_of(after), positional).items[0].confidence;
}

TEST(alike_names_are_renames_either_way)
{
	static const char *const pairs[][2] = {
		{"customer_id", "customerId"},
		{"HTTPStatus", "http-status"},
		{"zipcode", "ZIP_CODE"},
		{"date_shipped", "shipped_date"},
		{"qty", "quantity"},
		{"cust_addr", "customer_address"},
		{"order_no", "order_number"},
		{"dob", "date_of_birth"},
		{"adress", "address"},
		{"recieved", "received"},
		{"category", "categories"},
		{"total", "total_amount"},
		{"id", "order_id"},
		{"phone", "telephone"},
		{"line01", "line_1"},
		{"größe", "größe_cm"},
	};

	for (int i = 0; i < DG_LENGTH(pairs); i++)
		for (int side = 0; side < 2; side++)
			EXPECT_TEXT(renames(pairs[i][side], pairs[i][!side], false),
						dg_format("%s>%s", pairs[i][side], pairs[i][!side]));
}

TEST(unrelated_and_sibling_names_are_not_renames)
{
	static const char *const pairs[][2] = {
		{"email", "phone"},			 {"a", "z"},
		{"BEG04", "BEG05"},			 {"address1", "address2"},
		{"first_name", "last_name"}, {"created_at", "updated_at"},
		{"user_id", "order_id"},	 {"date", "data"},
		{"count", "country"},		 {"cell_1_11", "cell_11_1"},
		{"option_a", "option_b"},	 {"_", "-"},
		{"home_phone", "home_city"},
	};

	for (int i = 0; i < DG_LENGTH(pairs); i++)
	{
		EXPECT_TEXT(renames(pairs[i][0], pairs[i][1], false), "");
		EXPECT_TEXT(renames(pairs[i][1], pairs[i][0], true), "");
	}
}

TEST(a_replaced_word_is_doubtful_unless_position_backs_it)
{
	static const char *const pairs[][2] = {
		{"total_price_usd", "total_price_eur"},
		{"buyer_account_id", "seller_account_id"},
		{"email_alerts_enabled", "email_alerts_disabled"},
		{"min_unit_price", "max_unit_price"},
		{"is_active", "inactive"},
	};

	for (int i = 0; i < DG_LENGTH(pairs); i++)
	{
		const char *old = pairs[i][0];
		const char *new = pairs[i][1];
		const char *doubtful = dg_format("%s>%s?", old, new);

		EXPECT_TEXT(renames(dg_format("%s id", old), dg_format("%s id", new), false), doubtful);
		EXPECT_TEXT(renames(dg_format("id %s", old), dg_format("id %s", new), true), doubtful);
		EXPECT_TEXT(renames(dg_format("%s id", old), dg_format("%s id", new), true),
					dg_format("%s>%s", old, new));
	}
}

TEST(names_alone_need_matching_types)
{
	EXPECT_TEXT(renames("user_id:integer", "userId:text", false), "");
}

TEST(the_best_partner_wins_and_a_tie_pairs_nothing)
{
	EXPECT_TEXT(renames("price", "price_with_tax Price", false), "price>Price");
	EXPECT_TEXT(renames("phone", "home_phone work_phone", false), "");
	EXPECT_TEXT(renames("home_phone work_phone", "phone", false), "");
	EXPECT_TEXT(renames("fee fee_tax_pct", "fee_net_due fee_tax_rate", false),
				"fee>fee_net_due fee_tax_pct>fee_tax_rate?");
}

TEST(position_before_a_survivor_is_enough)
{
	EXPECT_TEXT(renames("id email age", "id phone age", true), "email>phone");
	EXPECT_TEXT(renames("id email age", "id phone age", false), "");
	EXPECT_TEXT(renames("a b id", "c:date d id e", true), "a>c b>d");
}

TEST(a_last_column_needs_a_like_name)
{
	EXPECT_TEXT(renames("id email", "id phone", true), "");
	EXPECT_TEXT(renames("id email", "id email_address phone", true), "email>email_address");
	EXPECT_TEXT(renames("id kind sent", "id sort sent_at", true), "kind>sort? sent>sent_at");
}

TEST(a_column_added_last_is_not_one_dropped_earlier)
{
	EXPECT_TEXT(renames("id token age", "id age token_hash", true), "");
	EXPECT_TEXT(renames("id user_name age", "id age userName", true), "user_name>userName");
}

TEST(names_or_types_choose_within_a_gap)
{
	EXPECT_TEXT(renames("fax home_city id", "main_city id", true), "home_city>main_city");
	EXPECT_TEXT(renames("fax born:date id", "since:date id", true), "born>since");
	EXPECT_TEXT(renames("fax email id", "phone id", true), "");
}

TEST(position_means_nothing_in_a_rebuilt_relation)
{
	EXPECT_TEXT(renames("a b email c", "phone c a b", true), "");
	EXPECT_TEXT(renames("email id", "phone fax id", true), "");
	EXPECT_TEXT(renames("a total b", "b a total_due", true), "total>total_due");
	EXPECT_TEXT(renames("a_b c_d id", "cD aB id", true), "a_b>aB c_d>cD");
}

TEST(confidence_follows_the_evidence)
{
	EXPECT(confidence("unit_price", "unitPrice", false) == 1);
	EXPECT(confidence("price", "prices", false) > confidence("price", "list_price", false));
	EXPECT(confidence("price id", "list_price id", true) > confidence("price id", "cost id", true));
	EXPECT(confidence("price id", "cost id", true) > confidence("price id", "cost:money id", true));
}

TEST(an_empty_side_has_no_renames)
{
	EXPECT_TEXT(renames("", "a", true), "");
	EXPECT_TEXT(renames("a", "", true), "");
}

TEST(thousands_of_similar_names_are_paired_in_linear_work)
{
	const int count = 5000;
	DgRenameEvidence evidence = {false, same_type, NULL};
	DgSiblings source = {0};
	DgSiblings target = {0};
	int right = 0;

	for (int i = 0; i < count; i++)
	{
		add_sibling(&source, dg_format("sensor_reading_%d", i), "real");
		add_sibling(&target, dg_format("rawSensorReading%d", count - 1 - i), "real");
	}
	type_comparisons = 0;
	dg_infer_renames(source, target, &evidence);
	for (int i = 0; i < count; i++)
		right += source.items[i].match == count - 1 - i;
	EXPECT_INT(right, count);
	EXPECT(type_comparisons < 20L * count);
}
