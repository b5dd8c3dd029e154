#include "classify/stream.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "support/error.h"
#include "support/parallel.h"

namespace offramp {
namespace {

// One thread reads at a time, and cannot feed more than these.
constexpr size_t kMostWorkers = 8;

// Enough to make locking rare, and few enough to stay in a core's cache.
size_t batch_rows(size_t width) {
  constexpr size_t kValues = size_t{1} << 16;
  constexpr size_t kBlock = FieldBatch::kBlock;
  return std::clamp<size_t>(kValues / kBlock / std::max<size_t>(width, 1), 1, 8) * kBlock;
}

class Stream {
 public:
  Stream(std::span<const Path> inputs, std::span<const Feature> features, bool with_packets)
      : inputs_(inputs), features_(features), with_packets_(with_packets) {}

  void drain(const BatchWork& work, bool alone) {
    try {
      for (Batch own = FieldBatch(0, 0); take_one(work, alone ? nullptr : &own);) continue;
    } catch (...) {
      const std::scoped_lock lock(turn_mutex_);
      failed_ = true;
      turn_taken_.notify_all();
      throw;
    }
  }

 private:
  bool take_one(const BatchWork& work, Batch* own) {
    std::unique_lock reading(read_mutex_);
    InputRows rows;
    if (failed_ || !read(rows)) return false;
    if (own != nullptr) rows.batch = &(*own = *rows.batch);
    const size_t ticket = tickets_++;
    reading.unlock();

    const std::function<void()> finish = work(rows);

    std::unique_lock turn(turn_mutex_);
    turn_taken_.wait(turn, [&] { return failed_ || turn_ == ticket; });
    if (failed_) return false;
    finish();
    ++turn_;
    turn_taken_.notify_all();
    return true;
  }

  // If it throws, nothing is left for other workers to read.
  bool read(InputRows& rows) {
    for (size_t input = std::exchange(input_, inputs_.size()); input < inputs_.size(); ++input) {
      if (!reader_) open(inputs_[input]);
      if (const Batch* batch = reader_->next()) {
        rows = {input, rows_read_, batch, reader_->packets()};
        rows_read_ += row_count(*batch);
        input_ = input;
        return true;
      }
      reader_.reset();
    }
    return false;
  }

  void open(const Path& input) {
    reader_.emplace(input, features_, batch_rows(features_.size()));
    rows_read_ = 0;
    if (!with_packets_) return;
    if (!reader_->reads_capture()) {
      throw Error("{}: is a table, but --split and --labels need packets", input);
    }
    reader_->keep_packets();
  }

  std::span<const Path> inputs_;
  std::span<const Feature> features_;
  bool with_packets_;

  std::mutex read_mutex_;
  std::optional<RowReader> reader_;
  size_t input_ = 0;
  size_t rows_read_ = 0;
  size_t tickets_ = 0;

  std::mutex turn_mutex_;
  std::condition_variable turn_taken_;
  size_t turn_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void stream_rows(std::span<const Path> inputs, std::span<const Feature> features, bool with_packets,
                 const BatchWork& work) {
  Stream stream(inputs, features, with_packets);
  const size_t workers = with_packets ? 1 : std::min(core_count(), kMostWorkers);
  parallel_for(workers, [&](size_t) { stream.drain(work, workers == 1); });
}

bool is_live(const Path& input) {
  std::error_code unknown;
  return is_other(input == "-" ? Path("/dev/stdin") : input, unknown);
}

size_t row_count(const Batch& batch) {
  return std::visit([](const auto& columns) { return columns.rows(); }, batch);
}

std::vector<double> row_of(const Batch& batch, size_t index) {
  return std::visit([&](const auto& columns) { return columns.row(index); }, batch);
}

}  // namespace offramp
