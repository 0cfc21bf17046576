#include <algorithm>
#include <map>
#include <set>

#include "base/format.h"
#include "base/text.h"
#include "sources/formats.h"
#include "sources/social.h"

namespace hearsay::sources {
namespace {

struct Article {
  /// The fields that come from the review.
  corpus::Story story;
  const File* content = nullptr;
  std::vector<std::pair<Kind, const File*>> tweets;
};

struct Account {
  const File* profile = nullptr;
  const File* timeline = nullptr;
  const File* followers = nullptr;
  const File* following = nullptr;
  int64_t max_posts_a_day = corpus::kUnknown;
};

class FakeHealthReader {
 public:
  FakeHealthReader(const std::vector<File>& files, Builder& builder) : builder_(builder) {
    for (const File& file : files) {
      if (file.extension() == ".json") classify_file(file);
    }
    const std::string& set = builder.options().set;
    if (!set.empty() && articles_.empty() && !sets_.empty()) {
      throw InputError("{}: has no set {}, only {}", builder.options().input.string(), in_quotes(set),
                       base::join(sets_, " and "));
    }
  }

  void read() {
    builder_.read_each(accounts_, "timelines", [&](const std::string&, Account& account, Cascade& cascade) {
      with_document(account.timeline, cascade, [&](const JsonDocument& document) {
        account.max_posts_a_day = busiest_day(document, cascade.report, *account.timeline);
      });
    });
    builder_.read_each(articles_, "stories", std::bind_front(&FakeHealthReader::read_article, this));
    builder_.read_each(accounts_, "users", std::bind_front(&FakeHealthReader::read_account, this));
  }

 private:
  bool is_chosen(std::string_view set) {
    sets_.emplace(set);
    return builder_.options().set.empty() || base::lower(set) == base::lower(builder_.options().set);
  }

  void classify_file(const File& file) {
    const std::string_view folder = file.name(1);
    const auto account = [&]() -> Account& { return accounts_[std::string(file.stem())]; };
    if (folder == "reviews") {
      if (is_chosen(file.stem())) read_reviews(file);
    } else if (file.name(2) == "content") {
      if (is_chosen(folder)) claim(articles_[std::string(file.stem())].content, file);
    } else if (folder == "tweets" || folder == "retweets" || folder == "replies") {
      const Kind kind = folder == "tweets" ? Kind::kShare : folder == "retweets" ? Kind::kRepost : Kind::kReply;
      if (is_chosen(file.name(3))) articles_[std::string(file.name(2))].tweets.emplace_back(kind, &file);
    } else if (folder == "user_profiles") {
      account().profile = &file;
    } else if (folder == "user_timeline_tweets") {
      account().timeline = &file;
    } else if (folder == "user_followers" || folder == "followers") {
      account().followers = &file;
    } else if (folder == "user_following" || folder == "following") {
      account().following = &file;
    }
  }

  /// The reviewers' own title, description, summary and criteria leak the label, so they are never read.
  void read_reviews(const File& file) {
    const JsonDocument document(file);
    int64_t number = 0;
    for (const JsonValue review : document.objects()) {
      ++number;
      const auto [id, rating, tags, publisher] = review.pick("news_id", "rating", "tags", "news_source");
      if (id.text().empty()) throw InputError("{}: review number {} has no news_id", file.path(), number);
      corpus::Story story{.id = id.text(), .publisher = publisher.text()};
      for (const JsonValue tag : tags.items()) story.tags.push_back(tag["name"].otherwise(tag).text());
      if (!rating.text().empty()) {
        story.rating = static_cast<float>(rating.number().value_or(-1));
        if (!(story.rating >= 0 && story.rating <= 5)) {
          throw InputError("{}: the rating of {} is {}, not a number from 0 to 5", file.path(), story.id,
                           in_quotes(rating.text()));
        }
        story.label = story.rating < 3 ? "fake" : "real";
      }
      corpus::Story& known = articles_[story.id].story;
      if (known.id.empty()) {
        known = std::move(story);
      } else {
        builder_.report().skip("second reviews of a story", story.id);
      }
    }
  }

  void with_document(const File* file, Cascade& cascade, const std::function<void(const JsonDocument&)>& step) const {
    if (file != nullptr) builder_.tolerate(cascade.report, [&] { step(JsonDocument(*file)); });
  }

  static int64_t busiest_day(const JsonDocument& timeline, ReadReport& report, const File& file) {
    std::map<int64_t, int64_t> by_day;
    int64_t most = 0;
    for (const JsonValue tweet : timeline.objects()) {
      const corpus::Time time = read_time(tweet["created_at"], report, file);
      if (time != corpus::kNoTime) most = std::max(most, ++by_day[time / 86'400'000]);
    }
    return by_day.empty() ? int64_t{corpus::kUnknown} : most;
  }

  void read_article(const std::string& id, const Article& article, Cascade& cascade) const {
    if (article.story.id.empty() && article.content == nullptr) {
      return cascade.report.skip("tweets on unknown stories", id, std::ssize(article.tweets));
    }
    corpus::Story& story = cascade.story = article.story;
    story.id = id;
    if (article.content == nullptr) cascade.report.note("stories with no content file", id);
    with_document(article.content, cascade, [&](const JsonDocument& document) {
      const auto [title, text, source, date] = document.object().pick("title", "text", "source", "publish_date");
      story.text = base::trim(base::format("{}\n{}", title.string(), text.string()));
      story.time = read_time(date, cascade.report, *article.content);
      if (story.publisher.empty()) story.publisher = source.text();
    });
    for (const auto& [kind, file] : article.tweets) {
      with_document(file, cascade, [&](const JsonDocument& document) {
        auto [post, parent] = read_tweet(document.object(), kind, cascade, {file, 1});
        cascade.add(std::move(post), kind == Kind::kShare ? "" : parent, file->path());
      });
    }
    cascade.link(id);
    for (auto& [user, has_profile] : cascade.people) {
      if (const auto found = accounts_.find(user.id); found != accounts_.end()) {
        user.max_posts_a_day = found->second.max_posts_a_day;
      }
    }
  }

  void read_account(const std::string& id, const Account& account, Cascade& cascade) const {
    // A profile that came with one of the user's tweets was added earlier, and takes precedence.
    with_document(account.profile, cascade, [&](const JsonDocument& document) {
      corpus::User user = read_twitter_user(document.object(), cascade.report, *account.profile);
      user.id = id;
      user.max_posts_a_day = account.max_posts_a_day;
      cascade.profile(std::move(user));
    });
    for (const File* file : {account.followers, account.following}) {
      with_document(file, cascade, [&](const JsonDocument& document) {
        const JsonValue ids = document.root()["ids"].otherwise(document.root());
        if (!ids.is_array()) Place{file, 1}.refuse("expected {{\"ids\": [...]}}");
        const Row self = cascade.user(id);
        for (const JsonValue item : ids.items()) {
          const Row other = cascade.user(exact_id(item, {file, 1}));
          if (other == kNoRow) Place{file, 1}.refuse("holds an id that is not a number or a string");
          cascade.follows.push_back(file == account.followers ? std::pair(other, self) : std::pair(self, other));
        }
      });
    }
  }

  Builder& builder_;
  std::set<std::string> sets_;
  std::map<std::string, Article> articles_;
  std::map<std::string, Account> accounts_;
};

}  // namespace

void read_fakehealth(const std::vector<File>& files, Builder& builder) { FakeHealthReader(files, builder).read(); }

}  // namespace hearsay::sources
