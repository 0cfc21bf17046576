"""A plain Python reader of the Weibo layout: json, lists and a dict, saved with h5py. Usage: FOLDER FILE.h5"""

import json
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np

PROFILE = {
    "handle": "screen_name",
    "name": "username",
    "description": "user_description",
    "created": "user_created_at",
    "verified": "verified",
    "geo_enabled": "user_geo_enabled",
    "followers": "followers_count",
    "friends": "friends_count",
    "favourites": "favourites_count",
    "statuses": "statuses_count",
}

Rows = list[dict[str, Any]]


def read(folder: Path) -> dict[str, Rows]:
    labels = dict(line.split() for line in (folder / "weibo_id_label.txt").read_text().splitlines())
    stories: Rows = []
    posts: Rows = []
    users: Rows = []
    user_rows: dict[int, int] = {}
    for path in sorted((folder / "Weibo").glob("*.json")):
        with path.open(encoding="utf-8") as file:
            thread = json.load(file)
        thread[1:] = sorted(thread[1:], key=lambda post: post["t"])
        post_rows = {post["mid"]: len(posts) + i for i, post in enumerate(thread)}
        for post in thread:
            if post["uid"] not in user_rows:
                user_rows[post["uid"]] = len(users)
                users.append({"id": str(post["uid"])} | {ours: post[theirs] for ours, theirs in PROFILE.items()})
            posts.append(
                {
                    "id": post["mid"],
                    "story": len(stories),
                    "user": user_rows[post["uid"]],
                    "time": post["t"] * 1000,
                    "text": "" if post["text"] == "转发微博" else post["text"],
                    "parent": post_rows.get(post["parent"], -1),
                    "likes": post["attitudes_count"],
                }
            )
        source = thread[0]
        stories.append(
            {
                "id": path.stem,
                "text": source["text"],
                "label": labels[path.stem],
                "author": user_rows[source["uid"]],
                "time": source["t"] * 1000,
            }
        )
    return {"stories": stories, "posts": posts, "users": users}


def save(tables: dict[str, Rows], path: Path) -> None:
    with h5py.File(path, "w") as file:
        for table, rows in tables.items():
            for column in rows[0]:
                values = [row[column] for row in rows]
                kind = h5py.string_dtype() if isinstance(values[0], str) else np.int64
                file[f"{table}/{column}"] = np.array(values, dtype=kind)


if __name__ == "__main__":
    corpus = read(Path(sys.argv[1]))
    save(corpus, Path(sys.argv[2]))
    print(", ".join(f"{len(rows)} {table}" for table, rows in corpus.items()))
