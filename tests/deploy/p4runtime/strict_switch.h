// A P4Runtime server that holds a client to the specification where bmv2 does not. It reorders each
// batch, and gives numbers back padded, as older servers do.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "p4runtime.pb.h"
#include "support/files.h"

namespace offramp {

class StrictSwitch {
 public:
  struct State {
    p4::v1::Config config;
    p4::v1::TableEntry start;
    std::map<std::string, p4::v1::TableEntry> entries;
    size_t writes = 0;
    size_t requests = 0;

    size_t room = SIZE_MAX;  // For entries, in all tables together.
    bool has_leader = false;
    uint64_t highest_election_id = 0;
    std::function<void(const State&)> after_each_write;

    // The start entry and the entries of its version: what packets meet.
    std::string live() const;
  };

  // With TLS if it has a key, and then it demands the same certificate of its client.
  explicit StrictSwitch(const Path& key = {}, const Path& certificate = {});
  ~StrictSwitch();

  const std::string& address() const { return address_; }

  // For use while no client runs.
  State state;

 private:
  class Server;

  std::string address_;
  std::unique_ptr<Server> server_;
};

}  // namespace offramp
