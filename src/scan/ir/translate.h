// One file to tidy bitcode.

#pragma once

#include <set>
#include <string>
#include <vector>

#include "scan/ir/headers.h"
#include "scan/ir/sources.h"

namespace offramp {

struct Translation {
  std::string bitcode;  // Empty if nothing could be had from the file.
  std::vector<std::string> exports;
  std::string first_error;
  std::set<std::string> inputs;
};

// Where no build configures the file, its errors are answered with guesses and another try. It
// changes the working directory and may crash, so call it in a process of its own.
Translation translate(const SourceFile& source, const HeaderIndex& headers);

}  // namespace offramp
