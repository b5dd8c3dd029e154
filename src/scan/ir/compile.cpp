#include "scan/ir/compile.h"

#include <algorithm>
#include <cereal/types/utility.hpp>
#include <unordered_map>
#include <unordered_set>

#include "scan/ir/cache.h"
#include "scan/ir/children.h"
#include "scan/ir/headers.h"
#include "scan/ir/translate.h"

namespace offramp {
namespace {

// Raise it when the same file would be translated differently.
constexpr int kTranslationVersion = 4;

// What the cache knows of a file. It holds while every input has the same stamp.
struct Record {
  std::string digest;
  std::vector<std::string> exports;
  std::string first_error;
  std::vector<std::pair<std::string, std::string>> inputs;

  void serialize(auto& archive) { archive(digest, exports, first_error, inputs); }
};

std::string key_of(const SourceFile& source) {
  return digest_of(fmt::format("{}\n{}\n{}\n{}", kTranslationVersion, source.path,
                               source.working_directory, fmt::join(source.flags, "\n")));
}

// Whether a header seems to hold a function's body.
bool has_code(const Path& header) {
  std::string text = read_file(header);
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter); });
  return text.find("){") != std::string::npos;
}

class Compiler {
 public:
  explicit Compiler(const Sources& sources)
      : headers_(sources.project_folder.empty() ? sources.paths
                                                : std::vector{sources.project_folder}) {}

  void add(const std::vector<SourceFile>& files, bool report_problems) {
    std::vector<std::optional<Record>> records;
    std::vector<size_t> stale;
    for (const SourceFile& file : files) {
      records.push_back(fresh_record(file));
      if (!records.back()) stale.push_back(records.size() - 1);
    }
    // The largest go first, so that no core is left waiting for one at the end.
    std::ranges::stable_sort(stale, std::greater(), [&](size_t index) {
      std::error_code absent;
      return file_size(files[index].path, absent);
    });
    for (const size_t index : stale) remove(cache_entry(key_of(files[index])));
    for_each_in_child("Compiling", stale.size(), [&](size_t i) { record(files[stale[i]]); });
    for (const size_t i : stale) records[i] = fetch_from_cache<Record>(key_of(files[i]));

    const Record crashed{.first_error = "Clang crashed on it, or ran out of time, memory or disk"};
    for (size_t i = 0; i < files.size(); ++i) {
      keep(files[i], std::move(records[i]).value_or(crashed), report_problems);
    }
  }

  bool is_included(const Path& file) const { return included_.contains(file); }

  Compilation finish() {
    // A fragment that another file includes need not compile alone.
    std::erase_if(problems_, [&](const Problem& problem) { return is_included(problem.file); });
    return {Project(std::move(units_)), std::move(problems_)};
  }

 private:
  std::string stamp(const std::string& input, const Path& source) {
    if (input.starts_with(kImaginaryRoot)) {
      const std::optional<std::string> text = headers_.text_of(input, source);
      return text ? digest_of(*text) : "";
    }
    const auto [place, is_new] = stamps_.try_emplace(input);
    if (is_new) place->second = stamp_of(input);
    return place->second;
  }

  std::optional<Record> fresh_record(const SourceFile& file) {
    std::optional<Record> record = fetch_from_cache<Record>(key_of(file));
    if (!record || (!record->digest.empty() && !exists(cache_entry(record->digest)))) return {};
    for (const auto& [input, old_stamp] : record->inputs) {
      if (stamp(input, file.path) != old_stamp) return {};
    }
    return record;
  }

  void record(const SourceFile& file) {
    stamp(file.path, file.path);  // Taken first, so that an edit while it compiles is noticed.
    Translation translation = translate(file, headers_);
    Record record{.exports = std::move(translation.exports),
                  .first_error = translation.first_error};
    for (const std::string& input : translation.inputs) {
      record.inputs.emplace_back(input, stamp(input, file.path));
    }
    if (!translation.bitcode.empty()) {
      record.digest = digest_of(translation.bitcode);
      write_file(cache_entry(record.digest), translation.bitcode);
    }
    store_in_cache(key_of(file), record);
  }

  void keep(const SourceFile& source, Record record, bool report_problems) {
    const Path& file = source.path;
    for (const auto& [input, stamp] : record.inputs) {
      if (stamp.empty() || input == file.native() || !spellings_.insert(input).second) continue;
      included_.insert(Path(input).lexically_normal());
    }
    if (report_problems && !record.first_error.empty()) {
      problems_.push_back({file, record.first_error, !record.digest.empty()});
    }
    if (record.digest.empty()) return;
    units_.push_back(
        {file, cache_entry(record.digest), record.digest, std::move(record.exports), source.flags});
    for (const auto& [input, stamp] : record.inputs) {
      if (!input.starts_with(kImaginaryRoot) || stamp.empty()) continue;
      std::vector<std::string>& flags = units_.back().header_flags;
      const std::string flag = headers_.flag_for(input, file);
      if (!flag.empty() && std::ranges::count(flags, flag) == 0) flags.push_back(flag);
    }
  }

  const HeaderIndex headers_;
  std::unordered_map<std::string, std::string> stamps_;
  std::unordered_set<std::string> spellings_;  // Of the included files, as Clang met them.
  std::unordered_set<std::string> included_;
  std::vector<Unit> units_;
  std::vector<Problem> problems_;
};

}  // namespace

Compilation compile(const Sources& sources) {
  SourceList list = list_sources(sources);
  Compiler compiler(sources);
  compiler.add(list.files, /*report_problems=*/true);
  // Headers need not compile alone either, so their errors are no news.
  std::erase_if(list.headers, [&](const SourceFile& header) {
    return compiler.is_included(header.path) || !has_code(header.path);
  });
  compiler.add(list.headers, /*report_problems=*/false);
  return compiler.finish();
}

}  // namespace offramp
