#pragma once

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "harness/harness.h"

namespace offramp {

using Json = nlohmann::json;
using Classes = std::map<std::string, std::string>;
using testing::HasSubstr;
using testing::Not;

// CRC-32, for a file that defines `word`.
constexpr const char* kCrc = R"(
word f(const unsigned char* p, unsigned long n) {
  word c = 0xffffffff;
  while (n--) {
    c ^= *p++;
    for (int k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1;
  }
  return ~c;
}
)";
const std::string kWholeCrc = std::string("typedef unsigned word;") + kCrc;

// A scratch folder for a project, and a cache of its own.
class ScanTest : public testing::Test {
 protected:
  ScanTest() { setenv("XDG_CACHE_HOME", cache.path().c_str(), 1); }

  static Json scan_json(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"scan", "--format", "json"});
    const Outcome outcome = run_offramp(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  static Classes classes_in(const Json& report) {
    Classes classes;
    for (const Json& finding : report["findings"]) classes[finding["function"]] = finding["class"];
    return classes;
  }

  static Json finding_in(const Json& report, const std::string& function) {
    for (const Json& finding : report["findings"]) {
      if (finding["function"] == function) return finding;
    }
    return Json::object();
  }

  const Classes one_crc = {{"f", "crc"}};
  const Path gateway = source_path("examples/gateway");
  const Scratch cache;
  const Scratch project;
};

}  // namespace offramp
