"""The check of the source tree's layout, which the linter runs."""

import pytest

from cluster import TOP, run


@pytest.mark.one_version
@pytest.mark.parametrize(("includes", "complaint"), [
    ({"guard/a.c": "judge/b.h", "judge/b.c": "judge/b.h", "judge/b.h": "postgres.h"}, ""),
    ({"judge/a.c": "guard/b.h", "guard/b.h": "postgres.h"}, "judge/ may not include guard/b.h"),
    ({"program/a.c": "store/b.h", "store/b.h": "postgres.h"}, "program/ may not include store/b.h"),
    ({"core/shape/a.c": "postgres.h"}, "core/ may not include the server's postgres.h"),
    ({"misc/a.c": "postgres.h"}, "its folder has no place in the layout"),
    ({"store/a.c": "store/b.h", "store/b.h": "store/a.h", "store/a.h": "postgres.h"}, "a circle"),
])
def test_layout(tmp_path, includes, complaint):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    result = run(TOP / "scripts/check-layout", tmp_path, check=False)
    assert result.returncode == (1 if complaint else 0)
    assert complaint in result.stderr
