#include "pipeline/size.h"

#include <algorithm>

namespace offramp {

Size size_of(const Pipeline& pipeline) {
  Size size;
  for (const Table* table : tables_of(pipeline)) {
    if (table->keys.empty()) continue;
    ++size.tables;
    size.entries += table->entries.size();
    if (!is_exact(*table)) size.ternary_bits += table->entries.size() * key_bits(*table);
    size.widest_key = std::max(size.widest_key, key_bits(*table));
  }
  return size;
}

bool is_exact(const Table& table) {
  return std::ranges::all_of(table.keys, [](const Key& key) { return key.match == Match::kExact; });
}

}  // namespace offramp
