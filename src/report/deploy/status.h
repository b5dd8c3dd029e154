// Views of what data planes run, and of what they have counted.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "deploy/deployment.h"

namespace offramp {

// "eth0 (XDP, native mode) runs iot: 5 classes, 11 fields, 636 entries"
std::string headline(const Deployment& deployment);

// With rates too, where `earlier` has the same classes in the same place `seconds` before.
std::string status_text(std::span<const Deployment> deployments,
                        std::span<const Deployment> earlier = {}, double seconds = 0);

// Of several, the counts are summed, and each is also listed under `switches`.
nlohmann::ordered_json status_json(std::span<const Deployment> deployments);

// Prometheus's text format.
std::string status_metrics(std::span<const Deployment> deployments);

}  // namespace offramp
