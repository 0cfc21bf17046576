"""The public data sets import with their published counts."""

import json

import pytest
from support import hearsay

TREES = "rumor_detection_acl2017.tar.xz"
SCHEME = "pheme-rumour-scheme-dataset.tar.xz"


def imported(tmp_path, *args):
    hearsay("import", *args, "-o", tmp_path / "corpus.h5")
    return json.loads(hearsay("inspect", tmp_path / "corpus.h5", "--json").stdout)


@pytest.mark.parametrize(("year", "stories", "users", "events"), [(15, 1490, 2968, 298), (16, 818, 2731, 182)])
def test_glan(data, tmp_path, year, stories, users, events):
    events_file = data / "events" / f"Twitter{year}_label_All.txt"
    found = imported(tmp_path, "glan", data / f"twitter{year}", "--events", events_file)
    assert (found["stories"], found["users"], found["events"]) == (stories, users, events)
    assert found["kinds"]["reply"] > 10 * stories
    assert [warning["kind"] for warning in found["warnings"]] == ["duplicates", "events", "dates"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["twitter-tree", TREES, "--set", "twitter15"], {"stories": 1490, "users": 480_987}),
        (["twitter-tree", TREES, "--set", "twitter16"], {"stories": 818, "users": 289_675}),
        (["tables", "weibo-tables.tar.xz"], {"stories": 4513, "posts": 2_117_338, "users": 1_663_407}),
        (["pheme", SCHEME, "--set", "en"], {"stories": 297, "follows": 92_607, "events": 8}),
        (["pheme", SCHEME], {"stories": 330}),
        (["pheme", "samples.tar.xz"], {"stories": 60}),
        (["weibo", "samples.tar.xz"], {"stories": 60}),
        (["ced", "samples.tar.xz"], {"stories": 60}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, list) else "",
)
def test_archives(data, tmp_path, arguments, expected):
    found = imported(tmp_path, arguments[0], data / arguments[1], *arguments[2:])
    assert {key: found[key] for key in expected} == expected
    assert found["unlabelled"] == 0
    assert len(found["labels"]) >= 2


@pytest.mark.parametrize(
    ("arguments", "stories", "labels"),
    [
        (["pheme", "pheme9.tar.xz", "--labels", "veracity"], 6425, {"true": 1067, "false": 638, "unverified": 697}),
        (["ragcl", "chinese-trees.tar.xz", "--set", "weibo-trees"], 4664, {"rumor": 2313, "non-rumor": 2351}),
        (["ragcl", "chinese-trees.tar.xz", "--set", "drweibo-sample"], 60, {"rumor": 31, "non-rumor": 29}),
    ],
    ids=["pheme9", "weibo-trees", "drweibo"],
)
def test_labels(data, tmp_path, arguments, stories, labels):
    found = imported(tmp_path, arguments[0], data / arguments[1], *arguments[2:])
    assert (found["stories"], found["labels"]) == (stories, labels)
