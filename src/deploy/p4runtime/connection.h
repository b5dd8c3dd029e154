// The calls of P4Runtime, to one switch. Each failure is an Error that names the switch.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "deploy/p4runtime/endpoint.h"
#include "p4runtime.pb.h"

namespace offramp {

namespace pb = p4::v1;

class Connection {
 public:
  // Reaches the switch, and asks which program it runs.
  Connection(Endpoint endpoint, Access access);
  ~Connection();

  const std::string& name() const { return endpoint_.name; }

  // With no P4Info if it runs none. The device's own part is left out.
  const pb::Config& config() const { return config_; }

  std::vector<pb::Entity> read(std::span<const pb::Entity> patterns);

  // Wins the right to make the calls below, until the connection closes.
  void arbitrate();

  void set_config(pb::Config config);

  // The switch may apply these in any order, and keeps those that succeed.
  void write(std::span<const pb::Update> updates);

 private:
  struct Transport;

  std::string table_name(const pb::Update& update) const;

  Endpoint endpoint_;
  Access access_;
  std::unique_ptr<Transport> transport_;
  pb::Uint128 election_id_;
  pb::Config config_;
};

}  // namespace offramp
