// What all tests share: scratch folders, the real data, and running programs as a user does.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace offramp {

// A fresh folder that is removed at the end of the test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }
  // Writes a file, and returns its path.
  Path write(const Path& name, std::string_view content) const;

 private:
  Path path_;
};

Path source_path(const Path& relative);
Path build_path(const Path& relative);

// Real captures and models lie in a folder `shared` beside the checkout, if at all.
Path shared_path(const Path& relative);
#define SKIP_WITHOUT_SHARED() \
  if (!exists(shared_path("models"))) GTEST_SKIP() << "no folder ../shared"

bool on_path(const std::string& program);
#define SKIP_WITHOUT(program) \
  if (!on_path(program)) GTEST_SKIP() << (program) << " is not on PATH"

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

Outcome run_program(const std::vector<std::string>& command, const Path& input = "/dev/null");
Outcome run_offramp(std::vector<std::string> arguments, const Path& input = "/dev/null");

std::vector<std::string> lines_of(const std::string& text);

// EXPECT_THAT([&] { read_file("absent"); }, fails_with("cannot read"));
inline auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

}  // namespace offramp
