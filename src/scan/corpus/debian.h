#pragma once

#include "scan/corpus/manifest.h"

namespace offramp {

// The folder of a package's sources under `work`. A package that is not there yet is fetched with
// `apt-get source`, under a configuration of its own that leaves the system's alone.
Path fetch_sources(const Package& package, const Path& work);

}  // namespace offramp
