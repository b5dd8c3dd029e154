// What a switch holds once it has been given a file of entries.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "target/p4/tables.h"

namespace offramp {

class LoadedTables {
 public:
  LoadedTables(const Pipeline& program, Architecture architecture);

  // Each throws if there is none of that name. A name may leave out the control.
  size_t find_table(std::string_view name) const;
  uint32_t find_action(size_t table, std::string_view name) const;
  const P4Table& operator[](size_t table) const { return tables_[table]; }

  // Where entries overlap, the lowest rank wins.
  void add(size_t table, P4Entry entry, int64_t rank);
  void set_default(size_t table, P4Entry entry);

  // The program with these entries, of the version that the start table picks. A class that the
  // policy does not treat as the bundle says gets a label that tells so. Throws a Refusal for
  // entries that a switch would reject, or whose order it would leave open.
  Pipeline pipeline() &&;

 private:
  std::vector<P4Entry> in_order(size_t table, uint32_t version);

  const Pipeline& program_;
  Architecture architecture_;
  std::vector<P4Table> tables_;
  std::vector<std::vector<int64_t>> ranks_;
  std::map<std::string, size_t, std::less<>> by_name_;
};

}  // namespace offramp
