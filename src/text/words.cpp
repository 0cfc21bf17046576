
#include <ranges>
#include <unordered_set>

#include "base/files.h"
#include "base/random.h"
#include "base/text.h"
#include "text/tokeniser.h"

namespace hearsay::text {
namespace {

constexpr std::string_view kFunctionWords =
    // Articles and determiners
    "a an the this that these those some any each every all both either neither no other another such more most much "
    "many few own same "
    // Pronouns
    "i me my mine myself we us our ours ourselves you u your ur yours yourself he him his himself she her hers herself "
    "it its itself they them their theirs themselves who whom whose which what there here one "
    // Prepositions
    "about above across after against along among around as at before behind below between by down during for from in "
    "inside into near of off on onto out over per since through to toward towards under until up upon via with within "
    "without "
    // Conjunctions and particles
    "and or but nor so yet if then than because while when where why how though although whether not too very also "
    "just only even again ever still now rt amp "
    // Auxiliaries and their contractions
    "am is are was were be been being do does did doing have has had having will would shall should can could may "
    "might must i'm i've i'd i'll we're we've we'll you're you've you'll he's she's it's they're they've that's "
    "there's what's isn't aren't wasn't weren't don't doesn't didn't haven't hasn't won't wouldn't can't couldn't "
    "shouldn't im dont s t m re ve ll d "
    // Chinese
    "的 地 得 了 着 过 是 在 有 和 与 及 或 而 但 也 都 就 还 又 才 很 不 没 把 被 给 对 从 向 到 为 以 于 之 其 所 这 "
    "那 此 该 个 些 我 你 您 他 她 它 们 我们 你们 他们 她们 自己 这个 那个 这些 那些 这样 那样 这么 那么 什么 怎么 "
    "一个 一 吗 呢 吧 啊 呀 哦 嘛 会 能 要 可以 因为 所以 但是 如果 已经 就是 还是 不是 没有 这是 的是 也是 都是 "
    "上 下 中 里 等";

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  constexpr size_t kMaxTokens = 1000;
  std::vector<std::string> tokens = tokenise(text, kMaxTokens);
  std::erase_if(tokens, [](const std::string& token) { return !is_word(token); });
  return tokens;
}

uint64_t fingerprint(std::span<const std::string> words) {
  uint64_t sum = 0;
  for (const std::string& word : words) sum = base::mix(sum + base::hash(word));
  return sum;
}

bool is_function_word(std::string_view token) {
  static const auto kSet = base::words(kFunctionWords) | std::ranges::to<std::unordered_set>();
  return kSet.contains(token);
}

}  // namespace hearsay::text
