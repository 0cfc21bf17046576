"""Invented files in the layout that FakeHealth's crawler leaves."""

import json
import random
from datetime import timedelta

from collection import START, WORDS


class Crawl:
    """Every third article is fake, and draws more tweets after its fourth hour. Every tenth has no retweets."""

    def __init__(self, folder, size=90):
        self.folder, self.random, self.tweets = folder, random.Random(0), 0
        self.write("reviews/HealthStory.json", [self.add_article(number) for number in range(size)])
        self.write("content/HealthRelease/news_reviews_00000.json", {"title": "Of the other set", "text": "No"})
        for user in range(1, 40):
            timeline = [self.tweet(user, START - timedelta(hours=7 * n)) for n in range(user % 5)]
            self.write(f"user_network/user_timeline_tweets/{user}.json", timeline)
            self.write(f"user_network/user_profiles/{user}.json", self.profile(user))
            for name in ("user_followers", "user_following"):
                self.write(f"user_network/{name}/{user}.json", {"ids": self.random.sample(range(1, 200), 20)})

    def write(self, name, value):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(value))

    def profile(self, user):
        counts = {f"{name}_count": user * 7 % 50 for name in ("followers", "friends", "statuses", "favourites")}
        created = "Mon Jan 05 10:00:00 +0000 2015"
        return {"id_str": str(user), "name": f"User {user}", "verified": user % 4 == 0, "created_at": created} | counts

    def tweet(self, user, time):
        self.tweets += 1
        return {
            "id_str": str(self.tweets),
            "created_at": time.strftime("%a %b %d %H:%M:%S +0000 %Y"),
            "full_text": " ".join(self.random.choices(WORDS, k=6)),
            "favorite_count": self.random.randrange(3),
            "user": self.profile(user),
        }

    def add_article(self, number):
        name, fake, start = f"story_reviews_{number:05}", number % 3 == 0, START + timedelta(days=number)
        # An article may be dated long before anyone shares it.
        date = (start - timedelta(days=30)).timestamp() if number % 2 else None
        self.write(f"content/HealthStory/{name}.json", {"title": f"Title {number}", "text": "", "publish_date": date})
        hours = {"tweets": [0, 1] + [6] * (8 if fake else 1), "retweets": [2, 30] * (number % 10 > 0), "replies": [3]}
        for kind, delays in hours.items():
            for delay in delays:
                tweet = self.tweet(self.random.randrange(1, 50), start + timedelta(hours=delay))
                self.write(f"engagements/HealthStory/{name}/{kind}/{tweet['id_str']}.json", tweet)
        review = {"news_id": name, "rating": 1 if fake else 4, "tags": [self.random.choice(WORDS[:5])]}
        return review | {"news_source": f"Outlet {self.random.randrange(4)}", "summary": "never read"}
