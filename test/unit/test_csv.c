/* The CSV reader. */
#include "documents.h"
#include "unit.h"

static const char *
csv(const char *text)
{
	return paths_under(read_document(DG_CSV, text, NULL), "");
}

TEST(csv_as_people_save_it)
{
	static const char *const variants[] = {
		"id,name,price\n1,a,2.50\n2,b,3\n",
		"id,name,price\r1,a,2.50",
		"id,name,price\r\r\n1,a,2.50\r\r\n",
		"\"id\",\" name \",\"price\"\r\n\"1\",\"a,\r\n\"\"b\"\"\",\"2.50\"\r\n",
		"id;name;price\n1;a, b, c;2,50\n",
		"id\tname\tprice\n1\t\t2,50\n2\tb\t\n",
		"id | name | price\n1 | 5\" pipe | 2.50\n(1 row)\n",
		"sep=;\nid;name;price\n1;a;2,50\n",
		"\n\nid,name,price\n\n1,a,2.50\n,,\n\n",
		"id,name,price,\n1,a,2.50,\n",
		"id,name,price\n1,a,2.50,\n",
		"Orders\nid,name,price\n1,a,2.50\n",
		"Orders, May\n\nid;name;price\n1;a;2,50\n",
		"Orders,,\nMade by,Ann,\n,,\nid,name,price\n1,a,2.50\n",
		"Orders, May, final\n\nid,name,price\n1,a,2.50\n",
		"# made by a, b\nid,name,price\n1,a,2.50\n",
		" id | name | price\n----+------+------\n  1 | a    |  2.50\n(1 row)\n",
		"id,name,price\r\n--,----,-----\r\n1,a,2.50\r\n\r\n(1 rows affected)\r\n",
		"id,name,price\n1,\"Big\" Joe,2.50\n2,\"b\",3\n",
		"id,name,price\n1,\"a\" \"        ,2.50\n",
		"id\tname\tprice\n1\t\"Big\" Joe\t2.50\n",
		"id,name,price\n1,\"a \"b\" c\",2.50\n2,\"a\nb\",3\n",
		"id,name,price\n1,a,2.50\n\\N,b,NaN\n",
		"id,name,price\n1,a,2.50\n,,\nEnd of report,,\n",
		"id,name,price\n1,a,2.50\n\n\"Made on May 5, 2026\"\n",
		"Account,1234,EUR\nOwner,Ann,\n\nid,name,price\n1,a,2.50\n",
		"id,name,price\n1,a,2.50\nTotal,,2.50\n\nEnd of report",
	};

	for (int i = 0; i < DG_LENGTH(variants); i++)
		EXPECT_TEXT(dg_format("%d %s", i, csv(variants[i])),
					dg_format("%d id:integer name:string price:number", i));
}

TEST(csv_columns)
{
	EXPECT_TEXT(csv("a.b,c[]\n"), "a.b:null c[]:null");
	EXPECT_TEXT(csv("a,b,c\n1,2,3\n4,5\n"), "a:integer b:integer c?:integer");
	EXPECT_TEXT(csv(",a\n0,x\n"), "column_1:integer a:string");
	EXPECT_TEXT(csv("land,2025,2026\nNL,1,2\n"), "land:string 2025:integer 2026:integer");
	EXPECT_TEXT(csv("id,tags\n1,a;b;c\n2,d;e;f\n"), "id:integer tags:string");
	EXPECT_TEXT(csv("id,n\n1,2\nTotally,\n"), "id:string n:integer");
}

TEST(csv_of_one_column)
{
	EXPECT_TEXT(csv("id\n1\n\n2\n"), "id:integer");
	EXPECT_TEXT(csv("Orders\n\nid\n1\n"), "id:integer");
	EXPECT_TEXT(csv("note\na;b\n"), "note:string");
	EXPECT_TEXT(csv("note\nx\na;b\ny\n"), "note:string");
}

TEST(csv_never_takes_data_for_the_header)
{
	EXPECT_FAILURE(csv("a,b\n1,2,3\n4,5,6\n"), DG_MALFORMED, "line 2, offset 4: a row has more");
	EXPECT_FAILURE(csv("a,b\nx,y,z\n"), DG_MALFORMED, "line 2");
	EXPECT_FAILURE(csv("a,b\nx,y,z\n1,2,3\n4,5\n6,7\n8,9\n"), DG_MALFORMED, "line 2");
	EXPECT_FAILURE(csv("price\n2,50\n3,10\n"), DG_MALFORMED, "line 2");
	EXPECT_FAILURE(csv("1,2\n3,4\n"), DG_MALFORMED, "expected a header");
	EXPECT_FAILURE(csv("1,Ann\n2,Bob\n"), DG_MALFORMED, "expected a header");
	EXPECT_FAILURE(csv("Ann,9.5\nBob,3.5\n"), DG_MALFORMED, "expected a header");
	EXPECT_TEXT(csv("name,zip\n\nAnn,N1\nBob,12345\n"), "name:string zip:string");
	EXPECT_TEXT(csv("name, zip\n\nAnn, N1\nBob, 12345\n"), "name:string zip:string");
	EXPECT_TEXT(csv("name\nAnn\n\nBob\n42\nCy\n"), "name:string");
}

TEST(csv_malformed)
{
	EXPECT_FAILURE(csv("a,b\r\n1,2\r\n3,\"x\r\ny"), DG_MALFORMED, "line 3, offset 10: a quote");
	EXPECT_FAILURE(csv("a,b,c\n1,2,3\n4,5"), DG_MALFORMED, "ends inside a row");
	EXPECT_FAILURE(csv("a,b\n1,\"x\n2,\"y\"\n"), DG_MALFORMED, "line 2, offset 4: a quote");
	EXPECT_FAILURE(csv("a,b\n1,2\n\n3"), DG_MALFORMED, "ends inside a row");
	EXPECT_FAILURE(csv("a,b,a\n"), DG_MALFORMED, "column 3 of the header repeats");
}
