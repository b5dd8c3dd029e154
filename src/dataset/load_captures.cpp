#include "dataset/load_captures.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "dataset/collector.h"
#include "dataset/label_list.h"
#include "dataset/rows.h"
#include "packet/field_reader.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

constexpr size_t kBatchRows = 512;

// Devices behind one hub share its address. The capture's folder may then tell which is meant.
std::string label_in(const Path& capture, const Listed& listed) {
  if (listed.labels.size() == 1) return listed.labels[0];
  std::string folder = label_of(capture / "..");
  if (std::ranges::count(listed.labels, folder) == 0) throw Error("{}", listed.conflict);
  return folder;
}

// What a list of labels may call a capture, from the most particular name to the least.
std::vector<std::string> names_for(const Input& input) {
  std::vector<std::string> names;
  for (const Path& path : {input.path, input.path.stem(), input.class_folder}) {
    if (path.empty()) continue;
    if (auto name = name_of(path)) names.push_back(*std::move(name));
  }
  return names;
}

LabelList read_list(const Selection& selection, const Inputs& inputs) {
  if (selection.labels.empty()) return {};
  std::set<std::string> names;
  for (const Input& input : inputs.files) {
    std::ranges::move(names_for(input), std::inserter(names, names.end()));
  }
  return read_label_list(selection.labels, selection.label, names);
}

class CaptureLoader {
 public:
  CaptureLoader(const Selection& selection, LabelList list, const std::vector<Feature>& features)
      : selection_(selection),
        list_(std::move(list)),
        collector_(features),
        batch_(features.size(), kBatchRows) {}

  void read(const Input& input, ByteSource source, std::span<const Feature> features) {
    if (!is_capture(source)) {
      throw Error("{}: is not a capture (pcap or pcapng); give captures or tables, not both",
                  source.name());
    }
    collector_.start_file(source.name());
    std::vector<const Field*> fields = fields_of(features, source.name());
    FieldReader reader(std::move(source), std::move(fields));
    if (!list_.by_address.empty()) return read_by_address(reader, input.path);

    const uint32_t class_number = collector_.class_of(label_for(input));
    while (reader.read(batch_)) {
      for (size_t row = 0; row < batch_.rows(); ++row) collector_.add(batch_, row, class_number);
    }
  }

  Dataset finish(std::span<const Path> class_folders) && {
    if (selection_.labels.empty() && !selection_.unlabelled) check_classes(class_folders);
    Dataset data = std::move(collector_).finish();
    if (!list_.by_address.empty()) report_list(data);
    return data;
  }

 private:
  std::string label_for(const Input& input) const {
    if (selection_.unlabelled) return "";
    if (selection_.labels.empty()) {
      if (!input.class_folder.empty()) return label_of(input.class_folder);
      throw Error(
          "{}: has no class; put each class's captures in a folder of its own, or give --labels "
          "with a list of MAC addresses and classes",
          input.path);
    }
    for (const std::string& name : names_for(input)) {
      const auto found = list_.by_name.find(name);
      if (found != list_.by_name.end()) return label_in(input.path, found->second);
    }
    throw Error("{}: lists no MAC address, nor the name of {} or of its folder", selection_.labels,
                input.path);
  }

  std::optional<uint32_t> class_at(std::optional<MacAddress> address, const Path& capture) {
    if (!address) return std::nullopt;
    if (const auto met = met_.find(*address); met != met_.end()) return met->second;
    const auto listed = list_.by_address.find(*address);
    if (listed == list_.by_address.end()) return std::nullopt;
    return met_[*address] = collector_.class_of(label_in(capture, listed->second));
  }

  // A packet belongs to its sender, or else to its receiver.
  void read_by_address(FieldReader& reader, const Path& capture) {
    met_.clear();
    for (std::span<const Packet> packets; !(packets = reader.read_with_packets(batch_)).empty();) {
      for (size_t row = 0; row < packets.size(); ++row) {
        const MacAddresses addresses = mac_addresses(packets[row]);
        std::optional<uint32_t> class_number = class_at(addresses.source, capture);
        if (!class_number) class_number = class_at(addresses.destination, capture);
        if (class_number) {
          collector_.add(batch_, row, *class_number);
        } else {
          ++unlisted_;
        }
      }
    }
  }

  void check_classes(std::span<const Path> class_folders) {
    for (const Path& folder : class_folders) {
      if (collector_.rows_of(collector_.class_of(label_of(folder))) > 0) continue;
      throw Error("{}: the class is empty; add a capture with packets, or remove the folder",
                  folder);
    }
  }

  void report_list(const Dataset& data) const {
    if (data.size() == 0) {
      throw Error("{}: no packet is from or to any of its addresses", selection_.labels);
    }
    if (unlisted_ > 0) {
      notice(fmt::format("{} packets are neither from nor to an address in {}, and are left out",
                         unlisted_, selection_.labels));
    }
    std::set<std::string> empty;
    for (const auto& [address, listed] : list_.by_address) {
      empty.insert(listed.labels.begin(), listed.labels.end());
    }
    for (const std::string& label : data.labels) empty.erase(label);
    if (empty.empty()) return;
    notice(fmt::format("{}: these classes have no packets, and are left out: {}", selection_.labels,
                       fmt::join(empty, ", ")));
  }

  const Selection& selection_;
  LabelList list_;
  std::unordered_map<MacAddress, uint32_t> met_;
  uint64_t unlisted_ = 0;
  Collector collector_;
  FieldBatch batch_;
};

}  // namespace

std::vector<Feature> choose_fields(const Selection& selection) {
  std::vector<const Field*> ignored;
  if (!selection.ignore.empty()) ignored = parse_fields(selection.ignore);
  std::vector<Feature> features;
  for (const Field* field :
       parse_fields(selection.fields.empty() ? selection.default_fields : selection.fields)) {
    if (std::ranges::count(ignored, field) == 0) features.push_back({std::string(field->name)});
  }
  if (features.empty()) throw Error("--ignore leaves no field to learn from");
  return features;
}

Dataset load_captures(const Inputs& inputs, ByteSource first, const Selection& selection,
                      const std::vector<Feature>& features) {
  CaptureLoader loader(selection, read_list(selection, inputs), features);
  loader.read(inputs.files[0], std::move(first), features);
  for (size_t i = 1; i < inputs.files.size(); ++i) {
    loader.read(inputs.files[i], ByteSource(inputs.files[i].path), features);
    progress("Reading", i + 1, inputs.files.size());
  }
  return std::move(loader).finish(inputs.class_folders);
}

}  // namespace offramp
