#include "train/history.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace hearsay::train {

int64_t History::best() const {
  if (size() < settings_.min_epochs || std::isnan(epochs_[0].validation_loss)) return size() - 1;
  const auto merit = [&](const Epoch& epoch) {
    const double score = settings_.select == Criterion::kMacroF1    ? epoch.validation_macro_f1
                         : settings_.select == Criterion::kAccuracy ? epoch.validation_accuracy
                                                                    : 0;
    return std::pair(score, -epoch.validation_loss);
  };
  return std::ranges::max_element(epochs_.begin() + settings_.min_epochs - 1, epochs_.end(), {}, merit) -
         epochs_.begin();
}

double History::next_rate() const {
  if (epochs_.empty()) return settings_.lr;
  return epochs_.back().rate / (since_best() > 0 && since_best() % settings_.patience == 0 ? 2 : 1);
}

bool History::is_finished() const {
  return size() >= settings_.epochs || (settings_.stop_after && since_best() >= *settings_.stop_after);
}

constexpr std::array<std::pair<const char*, double Epoch::*>, 6> kColumns{
    {{"rate", &Epoch::rate},
     {"loss", &Epoch::loss},
     {"seconds", &Epoch::seconds},
     {"validation_loss", &Epoch::validation_loss},
     {"validation_accuracy", &Epoch::validation_accuracy},
     {"validation_macro_f1", &Epoch::validation_macro_f1}}};

checkpoint::StateDict History::state_dict() const {
  checkpoint::StateDict state;
  for (const auto& [name, field] : kColumns)
    state.set(name, epochs_ | std::views::transform(field) | std::ranges::to<std::vector>());
  return state;
}

void History::load_state_dict(const checkpoint::StateDict& state) {
  for (const auto& [name, field] : kColumns) {
    const auto values = state.get<checkpoint::StateDict::Reals>(name);
    epochs_.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i) epochs_[i].*field = values[i];
  }
}

}  // namespace hearsay::train
