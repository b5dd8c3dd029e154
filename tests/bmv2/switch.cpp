#include "switch.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

namespace offramp {
namespace {

using namespace std::chrono_literals;

constexpr size_t kPcapHeader = 24;
constexpr size_t kRecordHeader = 16;
constexpr auto kPatience = 60s;

bool enter_own_network() {
  if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
  ifreq loopback{};
  std::strcpy(loopback.ifr_name, "lo");
  loopback.ifr_flags = IFF_UP;
  return ioctl(Descriptor(socket(AF_INET, SOCK_DGRAM, 0)).get(), SIOCSIFFLAGS, &loopback) == 0;
}

bool thrift_is_listening() {
  const sockaddr_in address{AF_INET, htons(9090), {htonl(INADDR_LOOPBACK)}};
  const Descriptor client(socket(AF_INET, SOCK_STREAM, 0));
  return connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// Writes what the FIFO has room for, and returns the rest.
std::string_view feed(const Descriptor& fifo, std::string_view bytes) {
  return bytes.substr(std::max<ssize_t>(write(fifo.get(), bytes.data(), bytes.size()), 0));
}

}  // namespace

void WithBmv2::SetUp() {
  for (const char* tool : {"p4c-bm2-ss", "simple_switch", "simple_switch_CLI"}) SKIP_WITHOUT(tool);
  if (!enter_own_network()) GTEST_SKIP() << "may not make a network namespace";
}

Switch::Switch(const Path& program, size_t ports) : collected_(ports, kPcapHeader) {
  const Path json = folder_ / "program.json";
  const Outcome compiled = run_program({"p4c-bm2-ss", program, "-o", json});
  if (compiled.status != 0) throw Error("p4c refused {}:\n{}", program, compiled.err);

  const std::string no_frames = capture_of({});
  for (size_t port = 1; port < ports; ++port) {
    folder_.write(fmt::format("port{}_in.pcap", port), no_frames);
  }
  const Path fifo = folder_ / "port0_in.pcap";
  mkfifo(fifo.c_str(), 0600);
  entrance_ = Descriptor(open(fifo.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  fcntl(entrance_.get(), F_SETPIPE_SZ, 1 << 20);
  feed(entrance_, no_frames);

  start(json);
  wait_until("the Thrift server", thrift_is_listening);
  // The default queue of 64 frames drops most of a replay.
  run("set_queue_depth 1000000\n");
}

Switch::~Switch() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Switch::start(const Path& json) {
  std::vector<std::string> command = {"simple_switch", json, "--use-files", "0"};
  // bmv2 names a socket in /tmp by this number, so tests that run at once need one each.
  command.insert(command.end(), {"--device-id", std::to_string(getpid())});
  for (size_t port = 0; port < collected_.size(); ++port) {
    command.insert(command.end(), {"-i", fmt::format("{0}@port{0}", port)});
  }
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();

  process_ = fork();
  if (process_ < 0) throw Error("cannot start simple_switch");
  if (process_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // It never ends by itself.
  current_path(folder_.path());
  const int log = creat("log", 0600);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  execvp(words[0], words.data());
  _exit(127);
}

void Switch::wait_until(const std::string& what, const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (true) {
    std::this_thread::sleep_for(50ms);
    if (done()) return;
    siginfo_t ended{};
    waitid(P_PID, process_, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0 || std::chrono::steady_clock::now() > deadline) {
      throw Error("waited in vain for {}:\n{}", what, read_file(folder_ / "log"));
    }
  }
}

std::string Switch::run(const std::string& commands) {
  const Outcome outcome = run_program({"simple_switch_CLI"}, folder_.write("commands", commands));
  if (outcome.status != 0) throw Error("simple_switch_CLI failed:\n{}", outcome.err);
  // It reports a failed command only in its text.
  for (const std::string& line : lines_of(outcome.out)) {
    for (const char* sign : {"Error", "Invalid", "Unknown syntax"}) {
      if (line.find(sign) != std::string::npos) throw Error("simple_switch_CLI: {}", line);
    }
  }
  return outcome.out;
}

void Switch::load(const Path& commands) {
  const std::string text = read_file(commands);
  // Clearing every table would also wipe the program's constant entries.
  std::set<std::string> tables;
  for (const std::string& line : lines_of(text)) {
    std::string verb;
    std::string table;
    std::istringstream(line) >> verb >> table;
    if (verb == "table_add") tables.insert(table);
  }
  std::string clearing;
  for (const std::string& table : tables) clearing += fmt::format("table_clear {}\n", table);
  run(clearing + text);
}

// Takes the whole records that have been added to the ports' files, and returns their number.
size_t Switch::collect(Departures& departures) {
  size_t count = 0;
  for (size_t port = 0; port < collected_.size(); ++port) {
    std::ifstream file(folder_ / fmt::format("port{}_out.pcap", port), std::ios::binary);
    file.seekg(collected_[port]);
    for (uint32_t record[4]; file.read(reinterpret_cast<char*>(record), kRecordHeader); ++count) {
      Frame frame(record[2], 0);
      if (!file.read(frame.data(), frame.size())) break;
      collected_[port] += kRecordHeader + frame.size();
      departures[port].push_back(std::move(frame));
    }
  }
  return count;
}

Departures Switch::replay(std::span<const Frame> frames) {
  const std::string capture = capture_of(frames);
  std::string_view unsent = std::string_view(capture).substr(kPcapHeader);
  Departures departures(collected_.size());
  for (size_t departed = 0; departed < frames.size();) {
    wait_until(fmt::format("the last {} frames to leave", frames.size() - departed), [&] {
      unsent = feed(entrance_, unsent);
      const size_t count = collect(departures);
      departed += count;
      return count > 0;
    });
  }
  return departures;
}

}  // namespace offramp
