"""The rules of the tree."""

import re

from support import ROOT

# A folder uses only those after it.
FOLDERS = "cli sweep run report eval train models embed metrics split graph text sources corpus checkpoint dist io base"
ONLY_FOR = {"sources": {"cli", "run"}}


def may_use(user, used):
    order = FOLDERS.split()
    return user == used or (order.index(user) < order.index(used) and user in ONLY_FOR.get(used, order))


def test_folders_use_only_those_below_them():
    source = ROOT / "src"
    assert {path.name for path in source.iterdir()} <= set(FOLDERS.split())
    uses = [
        (path.relative_to(source), header)
        for path in source.rglob("*.*")
        for header in re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)
    ]
    assert uses
    # A header is named from src/, so that no relative path gets round the rule.
    assert [use for use in uses if ".." in use[1] or not (source / use[1]).is_file()] == []
    assert [(path, header) for path, header in uses if not may_use(path.parts[0], header.split("/")[0])] == []
