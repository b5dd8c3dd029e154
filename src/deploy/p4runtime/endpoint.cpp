#include "deploy/p4runtime/endpoint.h"

#include <arpa/inet.h>

#include <charconv>

#include "support/error.h"

namespace offramp {
namespace {

template <typename Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end();
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

}  // namespace

Endpoint parse_endpoint(const std::string& text, const Access& access) {
  const size_t slash = text.find('/');
  Endpoint endpoint{.name = text, .address = text.substr(0, slash), .device_id = access.device_id};
  const size_t colon = endpoint.address.rfind(':');
  const std::string host = endpoint.address.substr(0, colon);
  uint16_t port = 0;
  if (colon == text.npos || host.empty() ||
      (host.find(':') != host.npos && !host.starts_with('[')) ||
      !parse_number(endpoint.address.substr(colon + 1), port) ||
      (slash != text.npos && !parse_number(text.substr(slash + 1), endpoint.device_id))) {
    throw Error("--p4runtime takes HOST:PORT, as in 127.0.0.1:9559 or [::1]:9559, not {}", text);
  }

  if (access.certificate.empty() != access.key.empty()) {
    throw Error("--tls-cert and --tls-key go together");
  }
  const bool asks_for_tls = !access.authority.empty() || !access.key.empty();
  if (asks_for_tls && access.plaintext) throw Error("--plaintext goes with no --tls flag");
  endpoint.tls = asks_for_tls || !(access.plaintext || is_loopback(host));
  return endpoint;
}

}  // namespace offramp
