"""Times `hearsay import` on generated exports of each platform, beside a plain Python reader.

The Python reader does less: it parses the file, joins the posts into threads and keeps the users, but writes nothing.
"""

import argparse
import html
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

HEARSAY = Path(__file__).resolve().parents[1] / "launch" / "hearsay"
THREAD_SIZE = 40
START = 1_700_000_000
Json = dict[str, Any]
# An id, a parent's id, a text, a time and a user's profile, whose "id" is the user's.
Read = tuple[str, str | None, str, float, Json]


class Post(NamedTuple):
    id: str
    parent: str | None
    root: str
    user: str
    time: int
    text: str

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(self.time, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def threads(posts: int) -> Iterator[list[Post]]:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randrange(2, 9))) for _ in range(5000)]
    texts = [" ".join(rng.choices(words, k=rng.randrange(5, 40))) for _ in range(997)]
    for first in range(10**18, 10**18 + posts, THREAD_SIZE):
        yield [
            Post(
                id=str(first + i),
                parent=str(first + rng.randrange(i)) if i else None,
                root=str(first),
                user=str(rng.randrange(posts // 3)),
                time=START + 60 * i,
                text=rng.choice(texts),
            )
            for i in range(THREAD_SIZE)
        ]


def x_page(thread: list[Post]) -> list[Json]:
    metrics = dict.fromkeys(["retweet_count", "reply_count", "like_count", "quote_count"], 3)
    counts = dict.fromkeys(["followers_count", "following_count", "tweet_count", "listed_count"], 120)
    tweets = [
        {"id": p.id, "text": p.text, "author_id": p.user, "created_at": p.date, "conversation_id": p.root}
        | {"public_metrics": metrics, "lang": "en", "reply_settings": "everyone", "edit_history_tweet_ids": [p.id]}
        | ({"referenced_tweets": [{"type": "replied_to", "id": p.parent}]} if p.parent else {})
        for p in thread
    ]
    users = [
        {"id": p.user, "username": f"u{p.user}", "name": p.text[:12], "description": p.text, "created_at": p.date}
        | {"public_metrics": counts, "verified": False, "protected": False}
        for p in thread
    ]
    return [{"data": tweets, "includes": {"users": users}, "meta": {"result_count": len(tweets)}}]


def read_x(page: Json) -> Iterator[Read]:
    users = {user["id"]: user | {"created": seconds(user["created_at"])} for user in page["includes"]["users"]}
    for t in page["data"]:
        parent = next((other["id"] for other in t.get("referenced_tweets", [])), None)
        yield t["id"], parent, html.unescape(t["text"]), seconds(t["created_at"]), users[t["author_id"]]


def bluesky_thread(thread: list[Post]) -> list[Json]:
    nodes: dict[str, Json] = {}
    for p in thread:
        reply = {"reply": {"parent": {"uri": f"at://{p.parent}"}, "root": {"uri": f"at://{p.root}"}}}
        author = {"did": f"did:plc:{p.user}", "handle": f"u{p.user}.test", "createdAt": p.date, "labels": []}
        record = {"$type": "app.bsky.feed.post", "text": p.text, "createdAt": p.date, "langs": ["en"]}
        view = {"uri": f"at://{p.id}", "cid": "b" * 59, "author": author, "indexedAt": p.date, "likeCount": 3}
        nodes[p.id] = {"post": view | {"record": record | (reply if p.parent else {})}, "replies": []}
        if p.parent:
            nodes[p.parent]["replies"].append(nodes[p.id])
    return [{"thread": nodes[thread[0].id]}]


def read_bluesky(node: Json) -> Iterator[Read]:
    node = node.get("thread", node)
    record, author = node["post"]["record"], node["post"]["author"]
    user = author | {"id": author["did"], "created": seconds(author["createdAt"])}
    parent = record.get("reply", {}).get("parent", {}).get("uri")
    yield node["post"]["uri"], parent, record["text"], seconds(record["createdAt"]), user
    for reply in node["replies"]:
        yield from read_bluesky(reply)


def reddit_items(thread: list[Post]) -> list[Json]:
    # The dumps have dozens of fields that say nothing of the thread.
    others = {f"author_flair_field_{i}": [None, False, 0, "text"][i % 4] for i in range(40)}
    return [
        {"id": p.id, "author": f"u{p.user}", "created_utc": p.time, "score": 3, "subreddit": "news"}
        | others
        | (
            {"body": p.text, "link_id": f"t3_{p.root}", "parent_id": f"t{3 if p.parent == p.root else 1}_{p.parent}"}
            if p.parent
            else {"title": p.text, "selftext": ""}
        )
        for p in thread
    ]


def read_reddit(item: Json) -> Iterator[Read]:
    text = html.unescape(item.get("body") or item["title"])
    yield item["id"], item.get("parent_id", "")[3:], text, item["created_utc"], {"id": item["author"]}


def mastodon_statuses(thread: list[Post]) -> list[Json]:
    link = '<a href="https://a.test/tags/elm" class="mention hashtag" rel="tag">#<span>elm</span></a>'
    flags = dict.fromkeys(["sensitive", "favourited", "reblogged", "muted", "bookmarked"], False)
    counts = dict.fromkeys(["followers_count", "following_count", "statuses_count"], 120)
    return [
        {"id": p.id, "uri": f"https://a.test/{p.id}", "in_reply_to_id": p.parent, "created_at": p.date, "reblog": None}
        | {"content": f"<p>{p.text} {link}</p>", "spoiler_text": "", "favourites_count": 3, "tags": [{"name": "elm"}]}
        | {"account": {"id": p.user, "acct": f"u{p.user}", "note": f"<p>u{p.user}</p>", "created_at": p.date} | counts}
        | flags
        for p in thread
    ]


def read_mastodon(status: Json) -> Iterator[Read]:
    def plain(markup: str) -> str:
        return html.unescape(re.sub("<[^>]*>", "", re.sub("</p>|<br ?/?>", "\n", markup))).strip()

    account = status["account"]
    user = account | {"note": plain(account["note"]), "created": seconds(account["created_at"])}
    yield status["id"], status["in_reply_to_id"], plain(status["content"]), seconds(status["created_at"]), user


def ragcl_files(thread: list[Post]) -> dict[str, Json]:
    def fields(p: Post) -> Json:
        return {"content": p.text, "user id": p.user, "time": p.date[2:16].replace("T", " ")}

    root = int(thread[0].id) + 1
    comments = [fields(p) | {"comment id": int(p.id) - root, "parent": int(p.parent or 0) - root} for p in thread[1:]]
    source = fields(thread[0]) | {"tweet id": thread[0].id, "label": 1}
    return {f"source/{thread[0].id}.json": {"source": source, "comment": comments}}


def read_ragcl(story: Json) -> Iterator[Read]:
    def name(number: int) -> str:
        return f"{story['source']['tweet id']}-{number}"

    for p in [story["source"], *story["comment"]]:
        when = datetime.strptime(p["time"], "%y-%m-%d %H:%M").replace(tzinfo=UTC).timestamp()
        parent = name(p["parent"]) if "parent" in p else None
        yield name(p.get("comment id", -1)), parent, p["content"], when, {"id": p["user id"]}


def rumoureval_files(thread: list[Post]) -> dict[str, Json]:
    others = {f"profile_field_{i}": [None, False, 0, "text"][i % 4] for i in range(50)}
    return {
        f"flood/{p.root}/{'replies' if p.parent else 'source-tweet'}/{p.id}.json": others
        | {"id_str": p.id, "text": p.text, "in_reply_to_status_id_str": p.parent}
        | {"created_at": datetime.fromtimestamp(p.time, UTC).strftime("%a %b %d %H:%M:%S %z %Y")}
        | {"user": {"id": p.user, "description": p.text, "followers_count": 120}}
        for p in thread
    }


def read_rumoureval(tweet: Json) -> Iterator[Read]:
    when = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp()
    yield tweet["id_str"], tweet["in_reply_to_status_id_str"], html.unescape(tweet["text"]), when, tweet["user"]


def seconds(date: str) -> float:
    return datetime.fromisoformat(date).timestamp()


LINES = {"x": x_page, "bluesky": bluesky_thread, "reddit": reddit_items, "mastodon": mastodon_statuses}
FILES = {"ragcl": ragcl_files, "rumoureval": rumoureval_files}
READERS: dict[str, Callable[[Json], Iterator[Read]]] = {
    "x": read_x,
    "bluesky": read_bluesky,
    "reddit": read_reddit,
    "mastodon": read_mastodon,
    "ragcl": read_ragcl,
    "rumoureval": read_rumoureval,
}


def generate(kind: str, folder: Path, posts: int) -> None:
    if kind in LINES:
        with (folder / "posts.jsonl").open("w") as file:
            file.writelines(json.dumps(record) + "\n" for thread in threads(posts) for record in LINES[kind](thread))
        return
    for thread in threads(posts):
        for name, contents in FILES[kind](thread).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(contents))


def read_plainly(kind: str, folder: Path) -> None:
    posts, users = {}, {}
    for path in sorted(folder.rglob("*.json*")):
        with path.open() as file:
            for line in file:
                for name, parent, text, when, user in READERS[kind](json.loads(line)):
                    posts[name] = (when, parent, text, user["id"])
                    users[user["id"]] = user
    stories: dict[str, list[str]] = {}
    for name in posts:
        root = name
        while posts[root][1]:
            root = str(posts[root][1])
        stories.setdefault(root, []).append(name)
    for thread in stories.values():
        thread.sort(key=lambda name: posts[name][0])


def best_time(command: list[str | Path], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="+", choices=list(READERS))
    parser.add_argument("--posts", type=int, default=500_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--read", type=Path, help="only read this folder in Python")
    options = parser.parse_args()
    for kind in options.formats:
        if options.read:
            read_plainly(kind, options.read)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "in"
            folder.mkdir()
            generate(kind, folder, options.posts)
            size = sum(path.stat().st_size for path in folder.rglob("*.json*"))
            ours = best_time([HEARSAY, "import", kind, folder, "-o", Path(scratch) / "c.h5"], options.repeats)
            line = f"{kind:11}{options.posts:9} posts {size / 1e6:6.0f} MB {ours:6.2f} s"
            if not options.no_peer:
                peer = best_time([sys.executable, __file__, kind, "--read", folder], 1)
                line += f"; Python {peer:6.2f} s; {peer / ours:.1f} times as fast"
            print(line, flush=True)


if __name__ == "__main__":
    main()
