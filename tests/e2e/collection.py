"""Small invented data sets, which a test may change before it imports them."""

import json
import random
from datetime import UTC, datetime, timedelta

from support import hearsay

LABELS = ["false", "true", "unverified"]
WORDS = [f"word{number}" for number in range(40)]
START = datetime(2020, 1, 1, tzinfo=UTC)


class Collection:
    """A story a day, three to an event. Its label shows in its text and its spreaders, and its posts take an hour."""

    def __init__(self, size=60):
        self.random = random.Random(0)
        self.stories, self.posts, self.users, self.follows = [], [], [], []
        for number in range(size):
            kind = number % len(LABELS)
            story = self.add_story(
                text=f"{self.sentence(6)} cue{kind} cue{kind}",
                label=LABELS[kind],
                event=f"e{number // 3}",
                split=["train", "train", "validation", "train", "test"][number // 3 % 5],
            )
            for _ in range(4):
                self.add_post(story, f"fan{kind}-{self.random.randrange(6)}", self.random.randrange(60))
            self.add_post(story, f"anyone{self.random.randrange(8)}", self.random.randrange(60), self.sentence(4))
            self.add_post(story, f"only{number}", self.random.randrange(60), self.sentence(7))

    def sentence(self, length):
        return " ".join(self.random.choices(WORDS, k=length))

    def add_story(self, **fields):
        number = len(self.stories)
        self.stories.append({"id": f"s{number}", "time": START + timedelta(days=number)} | fields)
        return self.stories[-1]

    def add_post(self, story, user, minutes, text=""):
        time = None if minutes is None else story["time"] + timedelta(minutes=minutes)
        kind = "reply" if text else "repost"
        self.posts.append({"story": story["id"], "user": user, "kind": kind, "time": time, "text": text})

    def add_society(self):
        """Gives stories a first share, a publisher and a rating, and the fans profiles and follows."""
        fans = [f"fan{kind}-{number}" for kind in range(len(LABELS)) for number in range(6)]
        for fan in fans:
            counts = {name: self.random.randrange(1000) for name in ("followers", "friends", "statuses")}
            self.users.append({"id": fan, "created": START - timedelta(days=99), "verified": fan < "fan1"} | counts)
            self.follows += [{"follower": other, "followee": fan} for other in self.random.sample(fans, 5)]
        for story in self.stories:
            story |= {"publisher": f"paper{self.random.randrange(4)}", "rating": 2 * LABELS.index(story["label"])}
            self.add_post(story, self.random.choice(fans), 0, story["text"])
            self.posts[-1]["kind"] = "share"
        return self

    def remove_posts(self, story):
        self.posts = [post for post in self.posts if post["story"] != story["id"]]

    def part(self, name):
        return [story for story in self.stories if story.get("split") == name]

    def save(self, folder):
        folder.mkdir()
        for name in ("stories", "posts", "users", "follows"):
            if rows := getattr(self, name):
                lines = (json.dumps(row, default=datetime.isoformat) + "\n" for row in rows)
                (folder / f"{name}.jsonl").write_text("".join(lines))
        hearsay("import", "tables", folder, "-o", folder / "corpus.h5")
        return folder / "corpus.h5"
