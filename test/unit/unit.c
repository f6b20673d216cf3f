/* Runs every registered test, or those whose name holds the argument, and prints TAP. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/support/text.h"

static struct
{
	const char *name;
	void (*run)(void);
} tests[1024];
static int test_count;
static int expectations;
static bool test_failed;

void
unit_register(const char *name, void (*test)(void))
{
	if (test_count == DG_LENGTH(tests))
		abort();
	tests[test_count].name = name;
	tests[test_count++].run = test;
}

void
unit_expect(bool passed, const char *file, int line, const char *source)
{
	expectations++;
	if (passed)
		return;
	printf("# %s:%d: %s\n", file, line, source);
	test_failed = true;
}

void
unit_expect_int(long actual, long expected, const char *file, int line)
{
	unit_expect(actual == expected, file, line, dg_format("got %ld, not %ld", actual, expected));
}

void
unit_expect_text(const char *actual, const char *expected, const char *file, int line)
{
	unit_expect(
		dg_same(actual, expected), file, line,
		dg_format("got <%s>, not <%s>", actual ? actual : "NULL", expected ? expected : "NULL"));
}

void
unit_expect_failure(bool failed, DgFailure failure, const char *fragment, const char *file,
					int line)
{
	unit_expect(failed && host_failure == failure && strstr(host_message, fragment) != NULL, file,
				line, failed ? host_message : "did not fail");
}

static bool
passes(void (*test)(void))
{
	static jmp_buf unexpected;

	test_failed = false;
	expectations = 0;
	host_on_failure = &unexpected;
	if (setjmp(unexpected) == 0)
		test();
	else
		unit_expect(false, "dg_fail", 0, host_message);
	host_free_all();
	return !test_failed && expectations > 0;
}

int
main(int argc, char **argv)
{
	int ran = 0;
	int failed = 0;

	for (int i = 0; i < test_count; i++)
	{
		bool passed;

		if (argc > 1 && strstr(tests[i].name, argv[1]) == NULL)
			continue;
		passed = passes(tests[i].run);
		printf("%s %d - %s\n", passed ? "ok" : "not ok", ++ran, tests[i].name);
		failed += !passed;
	}
	printf("1..%d\n", ran);
	return failed > 0 || ran == 0;
}
