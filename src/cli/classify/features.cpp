#include <fmt/format.h>

#include <charconv>

#include "cli/command.h"
#include "cli/terminal.h"
#include "packet/field_reader.h"
#include "support/error.h"

namespace offramp {
namespace {

struct Options {
  std::vector<Path> captures;
  std::string fields = "iisy";
  bool list = false;
};

// Text is held back up to this size, so that damage in all but a large capture prints no row.
constexpr size_t kHeldBack = size_t{4} << 20;

void print_catalogue() {
  std::string text = fmt::format("{:<22}  {:>4}  {}\n", "Field", "Bits", "Meaning");
  for (const Field& field : kFields) {
    text += fmt::format("{:<22}  {:>4}  {}\n", field.name, field.bits, field.meaning);
  }
  text += fmt::format("\nGroups: dns, payload, flow, and the default, iisy:\n{}\n",
                      fmt::join(expand_fields("iisy"), ","));
  print(text);
}

// A model sees a frame that is too long for the field as the longest that fits. The CSV tells the
// truth.
void restore_lengths(std::span<const Field* const> fields, std::span<const Packet> packets,
                     FieldBatch& batch) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i]->id != kFrameLen) continue;
    for (size_t row = 0; row < packets.size(); ++row) batch.column(i)[row] = packets[row].length;
  }
}

void append_rows(const FieldBatch& batch, fmt::memory_buffer& text) {
  constexpr size_t kLongestValue = 10;
  const size_t start = text.size();
  text.resize(start + batch.rows() * batch.width() * (kLongestValue + 1));
  char* at = text.data() + start;
  for (size_t row = 0; row < batch.rows(); ++row) {
    for (size_t i = 0; i < batch.width(); ++i) {
      at = std::to_chars(at, at + kLongestValue, batch.column(i)[row]).ptr;
      *at++ = ',';
    }
    at[-1] = '\n';
  }
  text.resize(at - text.data());
}

// A mistyped name among many captures is found before any row is printed. A pipe can be read only
// once, so it is checked when its turn comes.
void check_captures(std::span<const Path> paths) {
  for (const Path& path : paths) {
    if (is_directory(path)) throw Error("{}: is a folder; name the captures in it", path);
    if (path != "-" && !is_other(path)) CaptureReader{path};
  }
}

Status run(const Options& options) {
  if (options.list) {
    print_catalogue();
    return Status::kDone;
  }
  if (options.captures.empty()) throw Error("give a CAPTURE, or - for stdin");
  const std::vector<const Field*> fields = parse_fields(options.fields);
  check_captures(options.captures);

  fmt::memory_buffer text;
  const auto flush = [&] {
    print({text.data(), text.size()});
    text.clear();
  };
  fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(names_of(fields), ","));
  FieldBatch batch(fields.size(), 512);
  for (const Path& path : options.captures) {
    ByteSource source(path);
    const bool live = source.is_live();
    FieldReader reader(std::move(source), fields);
    for (std::span<const Packet> packets; !(packets = reader.read_with_packets(batch)).empty();) {
      restore_lengths(fields, packets, batch);
      append_rows(batch, text);
      if (live || text.size() >= kHeldBack) flush();
    }
  }
  flush();
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("CAPTURE", options->captures,
                   "pcap or pcapng files, plain, gzip or zstd; - is stdin", false);
  flags.option("--fields", "LIST", options->fields, "Field names and groups, with commas between");
  flags.flag("--list", options->list, "List the fields that there are");
  return [options] { return run(*options); };
}

const Command kFeatures("features", declare);

}  // namespace
}  // namespace offramp
