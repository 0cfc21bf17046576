"""Times `hearsay import` on generated files, beside a plain Python reader."""

import argparse
import random
import re
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import usage
from usage import HEARSAY

HERE = Path(__file__).resolve().parent

LOAD_ONLY = """import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("Weibo/*.json"):
    json.loads(path.read_bytes())"""

# The fields, order and indentation of the published files.
POST = """  {{
    "reposts_count": 0,
    "uid": {uid},
    "bi_followers_count": {small},
    "text": "{text}",
    "user_description": "{description}",
    "user_avatar": "http://example.org/{uid}/180/5612001723/1",
    "id": "{mid}",
    "city": "7",
    "province": "31",
    "friends_count": {small},
    "user_location": "上海 普陀区",
    "mid": "{mid}",
    "verified_reason": "",
    "attitudes_count": 0,
    "followers_count": {large},
    "verified_type": -1,
    "original_text": "{text}",
    "picture": null,
    "statuses_count": {large},
    "parent": {parent},
    "verified": false,
    "geo": null,
    "user_created_at": {created},
    "favourites_count": {small},
    "screen_name": "{name}",
    "gender": "m",
    "user_geo_enabled": true,
    "username": "{name}",
    "comments_count": 0,
    "t": {time}
  }}"""


def write_weibo(folder: Path, size: float) -> None:
    """Cascades with Weibo's log-normal sizes. Seven posts in ten come from a new user, and half have a comment."""
    rng = random.Random(0)
    phrases = ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(rng.randrange(4, 36))) for _ in range(997)]
    (folder / "Weibo").mkdir(parents=True)
    labels: list[str] = []
    written = posts = users = 0
    while written < size:
        story = 3_500_000_000_000_000 + posts
        thread = []
        for i in range(1 + min(int(rng.lognormvariate(5.5, 1.55)), 59_000)):
            is_new = users == 0 or rng.random() < 0.72
            users += is_new
            user = users if is_new else 1 + rng.randrange(users)
            thread.append(
                POST.format(
                    uid=1_000_000_000 + user,
                    mid=story + i,
                    parent=f'"{story + int(i * rng.random() ** 8)}"' if i else "null",
                    text=phrases[posts % 997] if i % 2 == 0 else "转发微博",
                    name=phrases[user % 997][:5],
                    description=phrases[user % 991] if user % 3 else "",
                    small=user % 900,
                    large=user % 20_000,
                    created=1_280_000_000 + user,
                    time=1_360_000_000 + 20 * i,
                )
            )
            posts += 1
        written += (folder / "Weibo" / f"{story}.json").write_bytes(("[\n" + ",\n".join(thread) + "\n]").encode())
        labels.append(f"{story} {len(labels) % 2}\n")
    (folder / "weibo_id_label.txt").write_text("".join(labels))


def write_repeated(tables: Path, folder: Path, copies: int) -> None:
    """The same tables several times over, with new stories and users in each copy."""
    folder.mkdir()
    for name in ("stories.csv", "posts.csv"):
        header, body = (tables / name).read_bytes().split(b"\n", 1)
        with (folder / name).open("wb") as file:
            file.write(header + b"\n")
            for copy in range(copies):
                renamed = re.sub(rb"(?m)^(?=\d{10,},)", b"%d-" % copy, body)
                file.write(re.sub(rb",u(?=\d+,)", b",u%d-" % copy, renamed))


def measure(name: str, command: list[str | Path], repeats: int) -> float:
    """Prints the median wall and CPU times, start-up included, and the peak resident memory."""
    runs = [usage.measure(command) for _ in range(repeats)]
    median, busy = statistics.median(run.seconds for run in runs), statistics.median(run.cpu_seconds for run in runs)
    counts = ", ".join(re.findall(r"\d+ (?:stories|posts|users)\b", runs[0].output.partition("\n")[0]))
    print(f"{name:16}{median:7.2f} s{busy:7.2f} CPU s{max(run.megabytes for run in runs):6} MB  {counts}", flush=True)
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=1, help="of JSON to generate; 0 leaves that part out")
    parser.add_argument("--no-peer", action="store_true", help="the peer needs about 1.5 GB of memory for each GB")
    parser.add_argument("--tables", type=Path, help="the unpacked weibo-tables folder, to time it too")
    parser.add_argument("--copies", type=int, default=1, help="of those tables")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    measure("start-up alone", [HEARSAY, "--version"], options.repeats)
    # A child starts with its parent's peak memory, so another process writes the files.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        folder = Path(scratch)
        output = folder / "corpus.h5"
        if options.gigabytes > 0:
            weibo = folder / "weibo"
            writer.submit(write_weibo, weibo, options.gigabytes * 1e9).result()
            ours = measure("import weibo", [HEARSAY, "import", "weibo", weibo, "-o", output], options.repeats)
            if not options.no_peer:
                peer: list[str | Path] = [sys.executable, HERE / "imports_peer.py", weibo, folder / "peer.h5"]
                measure("json.load alone", [sys.executable, "-c", LOAD_ONLY, weibo], options.repeats)
                print(f"{measure('plain Python', peer, options.repeats) / ours:.1f} times as fast as plain Python")
        if options.tables:
            writer.submit(write_repeated, options.tables, folder / "tables", options.copies).result()
            measure("import tables", [HEARSAY, "import", "tables", folder / "tables", "-o", output], options.repeats)


if __name__ == "__main__":
    main()
