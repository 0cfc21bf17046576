"""Generated inputs that `hearsay synth` does not make."""

import random
from pathlib import Path


def write_giant(folder: Path, posts: int) -> None:
    """Tables of 200 stories. One has `posts` posts, a third of them a single chain of replies; the others have 20."""
    rng = random.Random(0)
    words = [f"w{number}" for number in range(5000)]
    folder.mkdir()
    with (folder / "stories.csv").open("w") as stories, (folder / "posts.csv").open("w") as table:
        stories.write("id,text,label,time,event\n")
        table.write("id,story,user,kind,time,text,parent\n")
        for story in range(200):
            start = 1_600_000_000 + 1000 * story
            stories.write(f"s{story},{' '.join(rng.choices(words, k=15))},c{story % 2},{start},e{story}\n")
            for post in range(20 if story else posts):
                is_reply = post % 3 == 0
                text = " ".join(rng.choices(words, k=10)) if is_reply else ""
                parent = "" if post == 0 else f"p{post - 3 if is_reply else rng.randrange(post)}"
                user = rng.randrange(500) if story else post
                table.write(
                    f"p{post},s{story},u{user},{'reply' if is_reply else 'repost'},{start + post},{text},{parent}\n"
                )
