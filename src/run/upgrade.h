#pragma once

#include "run/settings.h"

/// Keeps the runs that 0.2.0 and earlier saved on the protocol and the method that they had.
namespace hearsay::run {

/// Whether Hearsay wrote these settings, as it does a run's config.yaml.
bool is_saved_config(const base::Document& document);

/// Adds the keys that an older saved config lacks, with the values that were then in force.
base::Document upgraded(base::Document document);

/// If `settings.out` holds an unfinished run of 0.2.0, the defaults that have changed since go back to that run's
/// values. So the command that began it also resumes it.
Settings continuing_older_run(const Settings& settings);

}  // namespace hearsay::run
