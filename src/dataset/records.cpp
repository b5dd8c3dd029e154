#include "dataset/records.h"

#include <utf8/checked.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>

#include "dataset/text.h"
#include "support/error.h"

namespace offramp {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kChunk = size_t{1} << 16;
// A spreadsheet may save all of its million rows, but more is a compressed bomb.
constexpr size_t kMostBlankLines = size_t{1} << 21;

// The next separator or line end. It looks at eight bytes at once, which for most cells leaves no
// branch to mispredict.
[[gnu::always_inline]] inline char* find_stop(char* from, char separator) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (;; from += sizeof kOnes) {
    uint64_t word = 0;
    std::memcpy(&word, from, sizeof word);
    const auto matches = [word](uint8_t byte) {
      const uint64_t difference = word ^ (kOnes * byte);
      return (difference - kOnes) & ~difference;
    };
    const uint64_t stops = (matches(separator) | matches('\n') | matches('\r')) & (kOnes << 7);
    if (stops != 0) return from + std::countr_zero(stops) / 8;
  }
}

// Turns each "" into ", in place.
std::string_view undouble_quotes(std::string_view cell) {
  char* const start = const_cast<char*>(cell.data());
  char* out = start;
  for (size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) *out++ = cell[i];
  return {start, out};
}

}  // namespace

RecordReader::RecordReader(ByteSource source, size_t patience)
    : source_(std::move(source)), buffer_(kLongestRecord + 2 * kChunk + kSlack) {
  begin_ = end_ = buffer_.data();
  read_byte_order_mark();
  const auto has_enough = [&] {
    const size_t size = end_ - begin_;
    return size >= kSampleBytes || (size >= patience && std::count(begin_, end_, '\n') >= 2);
  };
  while (!ended_ && !has_enough()) refill();

  const std::string_view start(begin_, std::min<size_t>(end_ - begin_, 256));
  if (start.starts_with("PK\3\4")) {
    throw Error("{}: is a workbook or a zip file; save the table as CSV", name());
  }
  if (start.find('\0') != std::string_view::npos) {
    throw Error("{}: is neither a capture (pcap, pcapng) nor text (CSV): it has NUL bytes", name());
  }
  separator_ = likeliest_separator();
}

// A reader of the whole lines that `whole` has buffered.
RecordReader::RecordReader(const RecordReader& whole, char separator)
    : source_(whole.name(), ""), ended_(true), separator_(separator) {
  std::string_view text(whole.begin_, whole.end_);
  if (!whole.ended_) text = text.substr(0, text.find_last_of("\r\n") + 1);
  buffer_.resize(text.size() + kSlack, '\n');
  begin_ = buffer_.data();
  end_ = begin_ + text.copy(begin_, text.size());
}

std::vector<Record> RecordReader::sample(char separator, size_t most) const {
  RecordReader reader(*this, separator);
  std::vector<Record> records;
  try {
    while (records.size() < most && reader.next()) {
      Record& record = records.emplace_back();
      for (const std::string_view cell : reader.cells()) record.emplace_back(trim(cell));
    }
  } catch (const Error&) {
    // The sample ends within quotes. If the input does too, reading it will say so.
    return records;
  }
  return records;
}

// The one that cuts the most records alike. A comma comes last, as numbers hold commas too.
char RecordReader::likeliest_separator() const {
  char best = ',';
  size_t most = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const CommonWidth width = common_width(sample(separator, 64));
    if (width.cells > 1 && width.records > most) {
      best = separator;
      most = width.records;
    }
  }
  return best;
}

void RecordReader::read_byte_order_mark() {
  const std::string_view start = source_.peek(3);
  if (start.starts_with("\xEF\xBB\xBF")) source_.skip(3);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    utf16_ = start.starts_with('\xFF') ? std::endian::little : std::endian::big;
    source_.skip(2);
  }
}

// A pair of units that the chunk cuts in two is left for the next.
void RecordReader::take_utf16(std::string_view bytes) try {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (utf16_ != std::endian::native) {
    for (char16_t& unit : units) unit = __builtin_bswap16(unit);
  }
  if (units.size() > 1 && (units.back() & 0xFC00) == 0xD800) units.pop_back();
  if (bytes.size() == 1) throw utf8::not_enough_room();
  end_ = utf8::utf16to8(units.begin(), units.end(), end_);
  source_.skip(2 * units.size());
} catch (const utf8::exception&) {
  throw Error("{}: its UTF-16 is damaged", name());
}

void RecordReader::refill() {
  const size_t kept = end_ - begin_;
  if (kept > kLongestRecord) {
    throw Error("{}: line {} is longer than the limit of 1 MB; look for a quote that is not closed",
                name(), next_line_);
  }
  begin_ = static_cast<char*>(std::memmove(buffer_.data(), begin_, kept));
  end_ = begin_ + kept;

  const std::string_view bytes = source_.peek(utf16_ ? 4 : 1).substr(0, kChunk);
  if (utf16_) {
    take_utf16(bytes);
  } else {
    end_ += bytes.copy(end_, bytes.size());
    source_.skip(bytes.size());
  }
  *end_ = '\n';
  ended_ = bytes.empty();
  if (ended_ && source_.is_cut()) throw Error("{}: the compressed file is cut short", name());
}

// Adds the cell that a quote opens. Returns the stop after it, or null if that is yet to be read.
char* RecordReader::take_quoted(char* quote) {
  char* close = quote + 1;
  bool plain = true;
  for (; close < end_ && (*close != '"' || close[1] == '"'); close += *close == '"' ? 2 : 1) {
    plain = plain && *close != '"' && *close != '\n';
  }
  if (close >= end_) {
    if (ended_) throw Error("{}: line {} opens a quote that is never closed", name(), next_line_);
    return nullptr;
  }
  char* const stop = find_stop(close + 1, separator_);
  if (!trim({close + 1, stop}).empty()) {
    cells_.emplace_back(quote, stop);  // As in `"Eve" camera`, the quotes are part of the text.
    return stop;
  }
  if (!plain) quoted_.push_back(cells_.size());
  cells_.emplace_back(quote + 1, close);
  return stop;
}

// False if the buffer does not hold a whole record.
bool RecordReader::split() {
  cells_.clear();
  quoted_.clear();
  const char separator = separator_;
  char* stop = begin_ + (after_return_ && begin_ != end_ && *begin_ == '\n' ? 1 : 0);
  for (;; ++stop) {
    char* start = stop;
    while (*start == ' ') ++start;
    if (*start == '"') {
      stop = take_quoted(start);
      if (stop == nullptr) return false;
    } else {
      stop = find_stop(start, separator);
      cells_.emplace_back(start, stop);
    }
    if (*stop != separator) break;
  }
  if (stop == end_ && !ended_) return false;

  after_return_ = *stop == '\r';
  begin_ = std::min(stop + 1, end_);
  line_ = next_line_++;
  for (const size_t index : quoted_) {
    cells_[index] = undouble_quotes(cells_[index]);
    next_line_ += std::ranges::count(cells_[index], '\n');
  }
  return true;
}

bool RecordReader::next() {
  const auto is_filled = [](std::string_view cell) {
    return !cell.empty() && (cell[0] > ' ' || !trim(cell).empty());
  };
  const size_t first_line = next_line_;
  while (!ended_ || begin_ != end_) {
    if (!split()) {
      refill();
      continue;
    }
    if (std::ranges::any_of(cells_, is_filled)) return true;
    // What follows the last line end is no record.
    if (cells_.size() == blank_width_ && cells_[0].data() != end_) return true;
    if (line_ - first_line == kMostBlankLines) {
      throw Error("{}: from line {} on it has more than the limit of {} empty lines; delete them",
                  name(), first_line, kMostBlankLines);
    }
  }
  return false;
}

CommonWidth common_width(std::span<const Record> records) {
  std::map<size_t, size_t> counts;
  for (const Record& record : records) ++counts[record.size()];
  // Weighing by width keeps the lines of a long title from outvoting a short table.
  CommonWidth best;
  for (const auto& [cells, count] : counts) {
    if (cells * count >= best.cells * best.records) best = {cells, count};
  }
  return best;
}

}  // namespace offramp
