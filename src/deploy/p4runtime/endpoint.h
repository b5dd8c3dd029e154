// Where a switch is, and how to reach it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "support/files.h"

namespace offramp {

struct Access {
  size_t device_id = 0;
  // If given, this may displace a controller with a lower one.
  std::optional<size_t> election_id;
  bool plaintext = false;
  Path authority;  // The certificate that signed the switch's; the system's roots if empty.
  Path certificate;
  Path key;
};

struct Endpoint {
  std::string name;     // As the user typed it.
  std::string address;  // HOST:PORT
  uint64_t device_id = 0;
  bool tls = true;
};

// `text` is HOST:PORT or HOST:PORT/DEVICE_ID. Only loopback goes without TLS unasked.
Endpoint parse_endpoint(const std::string& text, const Access& access);

}  // namespace offramp
