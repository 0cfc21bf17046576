"""Invented stories on events that share words and dates, as a plain table."""

import csv
import random
import string
from datetime import UTC, datetime, timedelta

from support import hearsay

START = datetime(2020, 1, 1, tzinfo=UTC)


def word(draw):
    return "".join(draw.choices(string.ascii_lowercase, k=6))


def stories_on_events(seed, events=30, sizes=(3, 14), planted=0.0):
    """An event's label is a coin flip. With `planted`, that share of the stories has a word that gives it away."""
    draw = random.Random(seed)
    common = [word(draw) for _ in range(600)]
    labels = ["true", "false", "true", "false", *draw.choices(["true", "false"], k=events - 4)]
    rows = []
    for event, label in enumerate(labels):
        own, day = [word(draw) for _ in range(8)], draw.uniform(0, 700)
        for _ in range(draw.randint(*sizes)):
            words = [*draw.sample(own, 4), *draw.choices(common, k=7), *[f"{label}ly"] * (draw.random() < planted)]
            draw.shuffle(words)
            time = (START + timedelta(days=day + draw.random())).isoformat(timespec="seconds")
            row = {"id": f"s{len(rows)}", "text": " ".join(words), "label": label, "event": f"e{event}", "time": time}
            rows.append(row)
    return rows


def without(rows, *columns):
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    return path


def corpus_of(path, rows):
    hearsay("import", "tables", write_table(path.with_suffix(".csv"), rows), "-o", path.with_suffix(".h5"))
    return path.with_suffix(".h5")
