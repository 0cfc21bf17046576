#include "dist/rendezvous.h"

#include <future>
#include <map>
#include <nlohmann/json.hpp>
#include <torch/csrc/distributed/c10d/HashStore.hpp>

#include "base/format.h"
#include "dist/alarm.h"

namespace hearsay::dist {
namespace {

using namespace std::chrono_literals;
using Entries = std::map<std::string, std::vector<uint8_t>>;

class RelayedStore : public c10d::HashStore {
 public:
  void set(const std::string& key, const std::vector<uint8_t>& value) override {
    HashStore::set(key, value);
    const std::scoped_lock lock(mutex_);
    unsent_[key] = value;
  }

  Entries take_unsent() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unsent_, {});
  }

  void receive(const Entries& entries) {
    for (const auto& [key, value] : entries) HashStore::set(key, value);
  }

 private:
  std::mutex mutex_;
  Entries unsent_;
};

void end_job_if_failed(std::future<void>& connecting) {
  try {
    connecting.get();
  } catch (const c10::Error& error) {
    end_job(base::format("NCCL could not start: {}", error.what_without_backtrace()));
  } catch (const std::exception& error) {
    end_job(base::format("NCCL could not start: {}", error.what()));
  }
}

}  // namespace

void rendezvous(const GatherBytes& all_gather, base::Duration limit,
                const std::function<void(const c10::intrusive_ptr<c10d::Store>&)>& connect) {
  const auto store = c10::make_intrusive<RelayedStore>();
  // The store never times out: the loop below enforces the limit.
  store->setTimeout(c10d::Store::kNoTimeout);
  std::future<void> connecting = std::async(std::launch::async, [&] { connect(store); });
  const base::Stopwatch clock;
  for (bool all_done = false; !all_done;) {
    if (connecting.valid() && connecting.wait_for(5ms) == std::future_status::ready) end_job_if_failed(connecting);
    if (connecting.valid() && clock.seconds() > std::chrono::duration<double>(limit).count()) {
      end_job(base::format("NCCL did not start within {} (the setting `timeout`); NCCL_DEBUG=INFO may say why",
                           base::format_duration(limit)));
    }
    const nlohmann::json own{{"done", !connecting.valid()}, {"entries", store->take_unsent()}};
    all_done = true;
    for (const std::string& text : all_gather(own.dump())) {
      const auto news = nlohmann::json::parse(text);
      store->receive(news["entries"].get<Entries>());
      all_done = all_done && news["done"].get<bool>();
    }
  }
}

}  // namespace hearsay::dist
