#include "deploy/testbed/testbed.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/model_file.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;

// Asks about the port and then the length. `probe_goes_left` is the answer of both for the probe.
Model two_questions(double port, double length, bool probe_goes_left, size_t label) {
  Tree tree{.width = 3, .values = {0, 0, 1, 0, 0, 1, 0, 0, 0}};
  tree.values[6 + label] = 1;
  tree.nodes = {{0, 2, 1}, {0}, {1, 4, 3}, {1}, {2}};
  for (Node& node : tree.nodes) {
    if (!probe_goes_left) std::swap(node.left, node.right);
  }
  return {.features = {{"udp.dstport"}, {"frame.len"}},
          .labels = {"old", "new", "mixed"},
          .form = Forest{{{0, {port}}, {1, {length}}}, {tree}, {0, 0, 0}, false},
          .scale = Scale::kProbability};
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool enter_private_network() {
  if (geteuid() != 0 || unshare(CLONE_NEWNET | CLONE_NEWNS) != 0) return false;
  // bmv2 looks in /sys for the state of its ports.
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) return false;
  mount("sysfs", "/sys", "sysfs", 0, nullptr);
  std::ofstream("/proc/sys/net/ipv6/conf/default/disable_ipv6") << 1;
  must({"ip", "link", "set", "lo", "up"});
  return true;
}

std::string must(const Words& command) {
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) throw Error("{} failed: {}", fmt::join(command, " "), outcome.err);
  return outcome.out;
}

std::string must_offramp(const Words& arguments) {
  return must(Words{build_path("offramp")} + arguments);
}

Words with_build_on_path(const Words& command) {
  return Words{"env", fmt::format("PATH={}:{}", build_path(""), std::getenv("PATH"))} + command;
}

Descriptor packet_socket(const std::string& interface) {
  Descriptor raw(socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0));
  const sockaddr_ll address{.sll_family = AF_PACKET,
                            .sll_protocol = htons(ETH_P_ALL),
                            .sll_ifindex = static_cast<int>(if_nametoindex(interface.c_str()))};
  if (bind(raw.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    throw Error("cannot listen on {}", interface);
  }
  return raw;
}

Cable::Cable(const std::string& name, int mtu) {
  must({"ip", "link", "add", name, "type", "veth", "peer", "name", name + "-peer"});
  for (const std::string& end : {name, name + "-peer"}) {
    must({"ip", "link", "set", end, "mtu", std::to_string(mtu), "up"});
  }
  socket_ = packet_socket(name + "-peer");
}

void Cable::send(const Frame& frame) const {
  if (::send(socket_.get(), frame.data(), frame.size(), 0) < 0) ADD_FAILURE() << "a send failed";
}

Frame receive_from(const Descriptor& socket, std::chrono::milliseconds patience) {
  pollfd waiting{.fd = socket.get(), .events = POLLIN};
  if (poll(&waiting, 1, patience.count()) <= 0) return "";
  Frame frame(ETH_MAX_MTU, '\0');
  frame.resize(std::max<ssize_t>(0, recv(socket.get(), frame.data(), frame.size(), 0)));
  return frame;
}

Traffic::Traffic(std::function<void()> step)
    : thread_([this, step = std::move(step)](const std::stop_token& token) {
        const auto end = std::chrono::steady_clock::now() + 10min;
        for (; !token.stop_requested() && std::chrono::steady_clock::now() < end; ++steps_) step();
      }) {}

uint64_t Traffic::stop() {
  thread_.request_stop();
  thread_.join();
  return steps_;
}

Process::Process(const Words& command) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const int failed = posix_spawnp(&id_, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failed != 0) throw Error("cannot run {}", command[0]);
}

Process::~Process() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Model old_model() { return two_questions(100, 200, true, 0); }
Model new_model() { return two_questions(10, 60, false, 1); }

Frame probe(size_t length) {
  Frame frame = ethernet(kTypeIpv4) + ipv4(kProtocolUdp) + udp(9, 50);
  frame.resize(length);
  return frame;
}

std::string bundle_of(const Scratch& scratch, const std::string& name, const Model& model,
                      const Words& flags) {
  const Path file = scratch.write(name + ".onnx", to_onnx(model));
  must_offramp(Words{"compile", file, "-o", scratch / name} + flags);
  return scratch / name;
}

std::map<std::string, uint64_t> classes_at(const Words& place, const std::string& key) {
  return nlohmann::json::parse(must_offramp(Words{"status", "--json"} + place)).at(key);
}

}  // namespace offramp
