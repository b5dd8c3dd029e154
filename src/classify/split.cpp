#include "classify/split.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

namespace offramp {
namespace {

// A name that stays within its folder, and has no dot to be confused with the endings.
std::string stem_of(const std::string& label) {
  constexpr size_t kLongest = 200;
  std::string stem = label.empty() ? "_" : label.substr(0, kLongest);
  for (char& c : stem) {
    if (c == '/' || c == '.' || std::iscntrl(static_cast<unsigned char>(c)) != 0) c = '_';
  }
  return stem;
}

}  // namespace

ClassCaptures::ClassCaptures(Path folder, std::span<const std::string> labels)
    : folder_(std::move(folder)), writers_(labels.size()) {
  std::set<std::string> taken;
  for (const std::string& label : labels) {
    const std::string stem = stem_of(label);
    const bool is_free = taken.insert(stem).second;
    stems_.push_back(is_free ? stem : fmt::format("{}.{}", stem, stems_.size()));
  }
}

void ClassCaptures::write(std::span<const Packet> packets, std::span<const uint32_t> classes) {
  for (size_t i = 0; i < packets.size(); ++i) {
    const Link link = packets[i].link;
    auto& writers = writers_[classes[i]];
    if (!writers.contains(link)) {
      const std::string type =
          writers.empty() ? "" : fmt::format(".link{}", static_cast<int>(link));
      writers.emplace(link, folder_ / (stems_[classes[i]] + type + ".pcap"));
    }
    writers.at(link).write(packets[i]);
  }
}

void ClassCaptures::finish() {
  for (auto& writers : writers_) {
    for (auto& [link, writer] : writers) writer.finish();
  }
}

}  // namespace offramp
