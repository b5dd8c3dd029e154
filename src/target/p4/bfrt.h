// bfrt.json: the entries for Tofino's BF Runtime, each as its `dump(json=True)` gives one and its
// `add_from_json` takes one. There the smallest $MATCH_PRIORITY wins.

#pragma once

#include <span>
#include <string>

#include "target/p4/tables.h"

namespace offramp {

std::string write_bfrt_json(std::span<const P4Table> tables);

}  // namespace offramp
