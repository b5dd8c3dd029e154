#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace offramp {

// A value that is made by the first thread that needs it.
template <typename Value>
class Lazy {
 public:
  template <typename Source>
  const Value& get(const Source& source) {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(source);
      ready_ = true;
    }
    return *value_;
  }

 private:
  std::atomic<bool> ready_ = false;
  std::mutex mutex_;
  std::optional<Value> value_;
};

}  // namespace offramp
