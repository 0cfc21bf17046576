#include <c10/util/flat_hash_map.h>

#include <array>

#include "base/text.h"
#include "models/best/extractor.h"
#include "text/tokeniser.h"

namespace hearsay::models::best {
namespace {

// A Chinese cue has one or two characters.
constexpr std::array<std::string_view, Cues().size()> kCues{
    "?",
    "!",
    "<url>",
    "#",
    "\" “ ”",
    ":",
    "0",
    "@",
    // Denial
    "fake false hoax lie lies lying liar untrue debunk debunked snopes bullshit bs photoshop photoshopped satire wrong "
    "incorrect nonsense myth misleading bogus 假 谣 骗 不实 胡说 扯 瞎",
    // Doubt
    "really true real source sources proof evidence confirm confirmed confirmation unconfirmed verify verified sure "
    "seriously legit rumor rumors rumour rumours doubt believe 真的 求证 证实 真假 是不 会吧 真相 属实",
    // Hearsay and hedges
    "report reports reported reportedly reporting alleged allegedly apparently claim claims claimed may might could "
    "possible possibly appear appears seem seems say says said according if suspected 听说 传 据 可能 疑",
    // Negation
    "not no never don't doesn't didn't isn't aren't wasn't weren't can't won't wouldn't couldn't shouldn't haven't "
    "hasn't ain't 不 没",
    // Questions
    "why what how who where when 吗 什么 怎么",
    // Grief
    "rip pray prayer prayers praying sad thoughts condolences tragic tragedy terrible horrible awful safe peace heart "
    "hearts heartbreaking god 蜡烛 泪 祈 安息 悲",
    // Shock
    "omg wtf wow whoa holy damn shit fuck fucking fucked crazy unbelievable 天哪 震惊 吃惊 靠",
    // Laughter
    "lol lmao lmfao haha hahaha hahahaha joke funny 😂 哈哈 嘻嘻 偷笑",
    // Praise
    "love great good awesome amazing thank thanks congrats congratulations best nice beautiful cool happy 赞 好 爱 "
    "喜欢",
    // Anger
    "disgusting disgusted shame shameful idiot idiots stupid racist evil sick hate disgrace disgraceful boycott 怒 "
    "无耻 "
    "畜生 可恶",
    // Urgency
    "breaking update just now developing urgent live 紧急 扩散 转发 速",
    // The speaker, and others
    "i my me i'm we our 我",
    "you your u you're he she they his her their him them 你 他 她",
};

}  // namespace

linear::Bag tokens_of(std::string_view text) {
  linear::Bag bag;
  if (text::is_unspaced(text)) {
    linear::add_grams(bag, text::plain(text), 1, 2);
    return bag;
  }
  for (const std::string& token : text::tokenise(text)) {
    const bool is_number = token[0] >= '0' && token[0] <= '9';
    bag.push_back({linear::key_of(token[0] == '@' ? "@" : is_number ? "0" : token), 1});
  }
  return bag;
}

Cues cues_in(const linear::Bag& tokens) {
  static const auto kKinds = [] {
    ska::flat_hash_map<uint32_t, size_t> kinds;
    for (size_t kind = 0; kind < kCues.size(); ++kind) {
      for (const std::string_view word : base::words(kCues[kind])) kinds[linear::key_of(word)] = kind;
    }
    return kinds;
  }();
  Cues cues;
  for (const linear::Term& token : tokens) {
    if (const auto found = kKinds.find(token.key); found != kKinds.end()) cues.set(found->second);
  }
  return cues;
}

}  // namespace hearsay::models::best
