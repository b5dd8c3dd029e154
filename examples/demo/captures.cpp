// Writes captures of made-up devices, a folder for each kind:  demo-captures FOLDER [SEED]
//
// Each kind has habits of its own, but all of them look up names, shake hands and speak HTTPS. So,
// as on a real network, some packets could be anybody's, and no classifier gets them all right.

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <vector>

#include "captures_wire.h"
#include "packet/capture_writer.h"

namespace offramp::demo {
namespace {

constexpr int kCapturesOfEachKind = 8;
constexpr size_t kPacketsInEach = 1500;

struct Range {
  uint32_t least, most;
};

enum class Transport { kTcp, kUdp };

// A conversation that a device has now and then: some rounds of sending and being answered.
struct Habit {
  Transport transport;
  Range port;
  Range rounds;
  Range sent;      // Bytes of payload.
  Range answered;  // None is a bare acknowledgment in TCP, and silence in UDP.
};

struct Kind {
  std::string_view name;
  uint8_t ttl;
  std::vector<Habit> habits;
};

using enum Transport;
const Kind kKinds[] = {
    {"camera",
     64,
     {{kUdp, {5004, 5010}, {40, 90}, {900, 1400}, {0, 0}},
      {kTcp, {443, 443}, {4, 12}, {1100, 1460}, {0, 0}}}},
    {"speaker",
     64,
     {{kTcp, {4070, 4070}, {15, 40}, {0, 0}, {1000, 1460}},
      {kTcp, {443, 443}, {3, 8}, {150, 420}, {60, 200}}}},
    {"thermostat",
     255,
     {{kTcp, {8883, 8883}, {10, 30}, {40, 120}, {29, 40}},
      {kUdp, {123, 123}, {1, 3}, {48, 48}, {48, 48}}}},
    {"plug",
     255,
     {{kUdp, {5684, 5684}, {6, 20}, {45, 90}, {35, 60}},
      {kUdp, {123, 123}, {1, 1}, {48, 48}, {48, 48}},
      {kTcp, {443, 443}, {2, 5}, {90, 220}, {40, 120}}}},
    {"laptop",
     128,
     {{kTcp, {443, 443}, {8, 30}, {300, 900}, {500, 1460}},
      {kUdp, {443, 443}, {10, 40}, {30, 300}, {1200, 1350}},
      {kTcp, {22, 22}, {10, 30}, {36, 100}, {36, 400}}}},
};

// Addresses are from the ranges that are reserved for documentation.
constexpr Host kRouter{0x0200'0000'0001, 0xc0000201, 64};
constexpr uint32_t kServers = 0xcb007100;

// One device on one day.
class Recording {
 public:
  Recording(const Kind& kind, uint32_t number, uint32_t seed)
      : kind_(kind), device_{kRouter.mac + number, kRouter.address + number, kind.ttl} {
    std::seed_seq seeds{seed, number};
    random_.seed(seeds);
  }

  std::string record() {
    send(arp_request(device_, kRouter.address));
    while (packets_ < kPacketsInEach) {
      packet_.time += uint64_t{pick({50, 3000})} * 1'000'000;
      if (pick({0, 2}) == 0) look_up_name();
      converse(kind_.habits[random_() % kind_.habits.size()]);
    }
    return file_;
  }

 private:
  // The standard distributions differ between libraries, and the engine does not.
  uint32_t pick(Range range) { return range.least + random_() % (range.most - range.least + 1); }

  Endpoint new_socket() { return {device_, static_cast<uint16_t>(pick({32768, 60999}))}; }

  void send(const std::string& frame) {
    packet_.bytes = {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()};
    packet_.length = frame.size();
    packet_.time += pick({200, 20'000}) * 1000;
    append_pcap_record(file_, packet_);
    ++packets_;
  }

  void look_up_name() {
    const Endpoint client = new_socket();
    const Endpoint resolver{kRouter, 53};
    const uint16_t id = random_();
    send(udp_frame(client, resolver, dns_message(id, false)));
    send(udp_frame(resolver, client, dns_message(id, true)));
  }

  void converse(const Habit& habit) {
    const Endpoint client = new_socket();
    const Endpoint server{{kRouter.mac, kServers + pick({1, 254}), 52},
                          static_cast<uint16_t>(pick(habit.port))};
    habit.transport == kTcp ? over_tcp(habit, client, server) : over_udp(habit, client, server);
  }

  void over_udp(const Habit& habit, const Endpoint& client, const Endpoint& server) {
    for (uint32_t round = pick(habit.rounds); round > 0; --round) {
      send(udp_frame(client, server, std::string(pick(habit.sent), 0)));
      const std::string answer(pick(habit.answered), 0);
      if (!answer.empty()) send(udp_frame(server, client, answer));
    }
  }

  void over_tcp(const Habit& habit, Endpoint client, Endpoint server) {
    const auto say = [&](Endpoint& from, const Endpoint& to, size_t size) {
      send(tcp_frame(from, to, size > 0 ? kAck | kPush : kAck, size));
    };
    send(tcp_frame(client, server, kSyn, 0));
    send(tcp_frame(server, client, kSyn | kAck, 0));
    for (uint32_t round = pick(habit.rounds); round > 0; --round) {
      say(client, server, pick(habit.sent));
      say(server, client, pick(habit.answered));
    }
    send(tcp_frame(client, server, kFin | kAck, 0));
    send(tcp_frame(server, client, kFin | kAck, 0));
    say(client, server, 0);
  }

  const Kind& kind_;
  Host device_;
  std::mt19937 random_;
  Packet packet_{.time = 1'700'000'000'000'000'000};
  std::string file_ = pcap_header(Link::kEthernet);
  size_t packets_ = 0;
};

void write_captures(const Path& folder, uint32_t seed) {
  uint32_t number = 0;
  for (const Kind& kind : kKinds) {
    for (int i = 1; i <= kCapturesOfEachKind; ++i) {
      write_file(folder / kind.name / fmt::format("{}-{}.pcap", kind.name, i),
                 Recording(kind, ++number, seed).record());
    }
  }
  fmt::print("Wrote {} captures of {} kinds of device to {}\n", number, std::size(kKinds), folder);
}

}  // namespace
}  // namespace offramp::demo

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    throw std::invalid_argument("usage: demo-captures FOLDER [SEED]");
  }
  offramp::demo::write_captures(argv[1], argc == 3 ? std::strtoul(argv[2], nullptr, 10) : 1);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
