// The file of `--labels`: a class for each MAC address, or for each folder or capture by its name.

#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "packet/packet.h"
#include "support/files.h"

namespace offramp {

struct Listed {
  std::vector<std::string> labels;
  // If there are several, the message to give once it turns out to matter.
  std::string conflict;
};

// One of the two is empty.
struct LabelList {
  std::map<MacAddress, Listed> by_address;
  std::map<std::string, Listed> by_name;
};

// `column` names the classes' column, or is empty where the file leaves no doubt. `inputs` are
// the names of the folders and captures, by which a list without addresses is understood.
LabelList read_label_list(const Path& path, const std::string& column,
                          const std::set<std::string>& inputs);

// Whether a column of this name holds the classes.
bool names_labels(std::string_view name);

}  // namespace offramp
