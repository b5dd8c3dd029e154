#pragma once

namespace offramp {

enum class Architecture { kV1model, kPsa, kTofino, kTofino2, kSume };

inline bool is_tofino(Architecture architecture) {
  return architecture == Architecture::kTofino || architecture == Architecture::kTofino2;
}

}  // namespace offramp
