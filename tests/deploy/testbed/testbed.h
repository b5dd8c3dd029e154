// A private network for a test, with cables to send frames on and two models to swap.

#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "frames/frames.h"
#include "harness/harness.h"
#include "model/model.h"
#include "support/descriptor.h"

namespace offramp {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

// Moves this process to a new, silent network namespace. False without the privilege.
bool enter_private_network();

// Runs a command that must succeed, and returns its output.
std::string must(const Words& command);
std::string must_offramp(const Words& arguments);

Words with_build_on_path(const Words& command);

// Sends and receives raw frames on an interface.
Descriptor packet_socket(const std::string& interface);

inline constexpr std::chrono::seconds kPatience(20);

// The next frame to arrive, or "" if none comes in time.
Frame receive_from(const Descriptor& socket, std::chrono::milliseconds patience = kPatience);

// Adds a veth pair `name` and `name`-peer, and holds the peer.
class Cable {
 public:
  explicit Cable(const std::string& name, int mtu = 1500);

  void send(const Frame& frame) const;

  Frame receive(std::chrono::milliseconds patience = kPatience) const {
    return receive_from(socket_, patience);
  }

 private:
  Descriptor socket_;
};

// Calls `step` over and over in the background, until it is stopped or for ten minutes.
class Traffic {
 public:
  explicit Traffic(std::function<void()> step);

  // Returns the number of steps.
  uint64_t stop();

 private:
  std::atomic<uint64_t> steps_ = 0;
  std::jthread thread_;
};

// A program in the background, which is killed at the end.
class Process {
 public:
  explicit Process(const Words& command);
  Process(const Process&) = delete;
  ~Process();

 private:
  pid_t id_ = 0;
};

// Two models with the classes "old", "new" and "mixed". Each gives the probe its own name, but any
// blend of their tables, or a part of one, gives it "mixed".
Model old_model();
Model new_model();
Frame probe(size_t length = 100);

// Compiles a model to the bundle `name`, and returns its path.
std::string bundle_of(const Scratch& scratch, const std::string& name, const Model& model,
                      const Words& flags);

// The packets of each class, from `offramp status`.
std::map<std::string, uint64_t> classes_at(const Words& place, const std::string& key = "classes");

}  // namespace offramp
