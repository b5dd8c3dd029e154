#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace offramp {

// A mistake in what the user gave. The message names the file, the place and the mend:
//
//   throw Error("{}: line {} has no label; fill it in or delete the row", path, line);
//
// Any other exception is a fault in offramp.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The input is sound, but the answer is no: a model that does not fit, say.
class Refusal : public Error {
 public:
  using Error::Error;
};

}  // namespace offramp
