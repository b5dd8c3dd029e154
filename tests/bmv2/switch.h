#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "frames/frames.h"
#include "harness/harness.h"
#include "support/descriptor.h"

namespace offramp {

// A test that needs p4c and bmv2. It runs in a network namespace of its own, since the switch's
// Thrift port binds every address.
class WithBmv2 : public testing::Test {
 protected:
  void SetUp() override;

  Scratch scratch_;
};

// The frames that left by each port, in order.
using Departures = std::vector<std::vector<Frame>>;

// A running simple_switch. Frames enter port 0 through a FIFO, and leave into files.
class Switch {
 public:
  // Compiles the program with p4c.
  Switch(const Path& program, size_t ports);
  Switch(const Switch&) = delete;
  ~Switch();

  // Runs commands of simple_switch_CLI, and returns what it printed. One that fails throws.
  std::string run(const std::string& commands);

  // Runs a bundle's commands.txt, after emptying the tables that it fills.
  void load(const Path& commands);

  // Waits until as many frames have left as entered, and throws if any is lost.
  Departures replay(std::span<const Frame> frames);

 private:
  void start(const Path& json);
  void wait_until(const std::string& what, const std::function<bool()>& done);
  size_t collect(Departures& departures);

  Scratch folder_;
  std::vector<size_t> collected_;  // Bytes of each port's file.
  Descriptor entrance_;
  pid_t process_ = -1;
};

}  // namespace offramp
