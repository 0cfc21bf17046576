#include "train/history.h"

#include <algorithm>
#include <cmath>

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

void History::persist(checkpoint::Archive& archive) {
  const auto column = [&](const std::string& name, double Epoch::* field) {
    std::vector<double> values(epochs_.size());
    std::ranges::transform(epochs_, values.begin(), field);
    archive.reals("history/" + name, values);
    epochs_.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i) epochs_[i].*field = values[i];
  };
  column("rate", &Epoch::rate);
  column("loss", &Epoch::loss);
  column("seconds", &Epoch::seconds);
  column("validation_loss", &Epoch::validation_loss);
  column("validation_accuracy", &Epoch::validation_accuracy);
  column("validation_macro_f1", &Epoch::validation_macro_f1);
}

}  // namespace hearsay::train
