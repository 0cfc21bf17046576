import json
import random

from support import hearsay


def warnings(tmp_path, change):
    """Of 200 stories that have no flaw until `change` gives them one."""
    rng = random.Random(0)
    stories = [
        {
            "id": f"s{i}",
            "text": " ".join(f"word{rng.randrange(10**6)}" for _ in range(10)),
            "label": "ab"[i % 2],
            "event": f"e{i // 2}",
            "time": 1_500_000_000 + rng.randrange(10**7),
            "split": "train" if i < 150 else "test",
        }
        for i in range(200)
    ]
    change(stories)
    (tmp_path / "stories.jsonl").write_text("\n".join(map(json.dumps, stories)))
    hearsay("import", "tables", tmp_path / "stories.jsonl", "-o", tmp_path / "c.h5")
    found = json.loads(hearsay("inspect", tmp_path / "c.h5", "--json").stdout)["warnings"]
    return {warning["kind"]: warning["message"] for warning in found}


def test_a_sound_corpus_has_no_warnings(tmp_path):
    assert warnings(tmp_path, lambda stories: None) == {}


def test_each_flaw_has_its_warning(tmp_path):
    def spoil(stories):
        stories[199]["text"] = stories[0]["text"] + " indeed"
        stories[198]["event"] = "e1"
        stories[5]["label"] = "rare"
        for story in stories[::2]:
            story["time"] += 10**8

    found = warnings(tmp_path, spoil)
    assert "1 of 50" in found["duplicates"]
    assert "s199 and s0" in found["duplicates"]
    assert "such as e1" in found["events"]
    assert "dates alone predict the label with accuracy 0.9" in found["dates"]
    assert '"rare" is empty in the test part' in found["empty_class"]
    assert hearsay("inspect", tmp_path / "c.h5").stdout.count("warning: ") == 4


def test_equal_dates_predict_nothing(tmp_path):
    def flatten(stories):
        stories.sort(key=lambda story: story["label"])
        for story in stories:
            story["time"] = "2020-01-01"

    assert warnings(tmp_path, flatten) == {}


def test_a_truncated_corpus_is_refused(tmp_path, demo):
    (tmp_path / "cut.h5").write_bytes(demo.read_bytes()[:100_000])
    assert "cut.h5" in hearsay("inspect", tmp_path / "cut.h5", status=2).stderr
