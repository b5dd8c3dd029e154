// Times forests in XDP beside an empty program and beside the same forests as if and else, all
// behind one feeder of real packets. It needs root.
//
//   bench-xdp CAPTURES_FOLDER MODEL...

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_ether.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <random>

#include "branches.h"
#include "deploy/xdp/program.h"
#include "formats/model_file.h"
#include "map/map.h"
#include "packet/capture.h"
#include "packet/wire.h"
#include "report/text.h"
#include "sample.h"
#include "support/error.h"

namespace offramp {
namespace {

constexpr int kRounds = 25;

std::vector<Sample> samples_below(const Path& folder) {
  std::vector<Path> files;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() == ".pcap") files.push_back(file);
  }
  std::ranges::sort(files);
  std::vector<Sample> samples;
  for (const Path& file : files) {
    CaptureReader capture(file);
    for (auto packets = capture.next(); !packets.empty(); packets = capture.next()) {
      for (const Packet& packet : packets) {
        Sample sample{.length = std::min<int32_t>(packet.length, kLongestFrame)};
        sample.padded = std::max<int32_t>(sample.length, sizeof(sample.head));
        const size_t padding = sample.padded - sample.length;
        std::memcpy(reinterpret_cast<char*>(sample.head) + padding, packet.bytes.data(),
                    std::min(packet.bytes.size(), sizeof(sample.head) - padding));
        samples.push_back(sample);
      }
    }
  }
  if (samples.empty()) throw Error("{}: there is no .pcap below it", folder);
  return samples;
}

// Traffic from which neither the processor nor offramp can learn: any length, and in plain IPv4 any
// ports, small ones as often as large.
void scramble(Sample& sample, std::mt19937& dice) {
  constexpr size_t kPorts = 34;
  auto* frame = reinterpret_cast<uint8_t*>(sample.head);
  std::memmove(frame, frame + sample.padded - sample.length,
               sizeof(sample.head) - (sample.padded - sample.length));
  sample.padded = sample.length =
      std::uniform_int_distribution<int>(sizeof(sample.head), ETH_FRAME_LEN)(dice);
  if (load16(frame + 12) != kTypeIpv4) return;
  for (const size_t at : {kPorts, kPorts + 2}) {
    const uint16_t port = htons(dice() >> (dice() % 2 == 0 ? 16 : 22));
    std::memcpy(frame + at, &port, sizeof(port));
  }
}

// Builds C for BPF and loads it, with `capacity` for each map that has none. It stays loaded.
bpf_object* build(const std::string& source, uint32_t capacity) {
  const Descriptor file(memfd_create("object", 0));
  const std::string output = fmt::format("/proc/self/fd/{}", file.get());
  const char* command[] = {BPF_COMPILER, "-xc", "-c", source.c_str(), "-o", "-", nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, file.get(), STDOUT_FILENO);
  int status = 1;
  if (pid_t child = 0;
      posix_spawn(&child, command[0], &files, nullptr, const_cast<char**>(command), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&files);
  bpf_object* object = status == 0 ? bpf_object__open_file(output.c_str(), nullptr) : nullptr;
  if (object == nullptr) throw Error("cannot compile {}", source);

  for (bpf_map* map = nullptr; (map = bpf_object__next_map(object, map)) != nullptr;) {
    if (bpf_map__max_entries(map) == 0) bpf_map__set_max_entries(map, capacity);
  }
  checked(bpf_object__load(object), "load " + source);
  return object;
}

KernelProgram program_in(const bpf_object* object, const char* name) {
  return describe_program(
      Descriptor(dup(bpf_program__fd(bpf_object__find_program_by_name(object, name)))));
}

KernelProgram program_of(const std::string& source, size_t classes) {
  const Descriptor file(memfd_create("source", 0));
  dprintf(file.get(), "%s", source.c_str());
  return program_in(build(fmt::format("/proc/self/fd/{}", file.get()), classes), "branches");
}

KernelProgram as_tables(const Model& model) {
  const Pipeline pipeline = map_model(model, {});
  return load_release(release_of(pipeline, default_policy(pipeline)));
}

// The kernel's own figure is a whole number, which is too coarse.
double nanoseconds_a_run(const KernelProgram& program, size_t runs) {
  const std::vector<char> packet(kLongestFrame);
  bpf_test_run_opts options{.sz = sizeof(options),
                            .data_in = packet.data(),
                            .data_size_in = kLongestFrame,
                            .repeat = static_cast<int>(runs)};
  // CPU time, since the kernel sleeps for whole ticks around a run, and rounds its own figure.
  const std::clock_t start = std::clock();
  checked(bpf_prog_test_run_opts(program.handle.get(), &options), "run " + program.name);
  if (options.retval != XDP_PASS) throw Error("{} did not pass its packet", program.name);
  return 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
         static_cast<double>(runs);
}

void put(const KernelProgram& program, const char* map, uint32_t key, const void* value) {
  checked(bpf_map_update_elem(program.maps.at(map).handle.get(), &key, value, 0), "feed");
}

struct Contestant {
  std::string name;
  KernelProgram program;
};

// They take turns, and each keeps its best round: the one that was disturbed least.
std::vector<double> race(const KernelProgram& feeder, std::span<const Sample> samples,
                         std::span<const Contestant> contestants) {
  for (uint32_t i = 0; i < samples.size(); ++i) put(feeder, "samples", i, &samples[i]);
  std::vector<double> best(contestants.size(), INFINITY);
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < contestants.size(); ++i) {
      const int handle = contestants[i].program.handle.get();
      put(feeder, "contestant", 0, &handle);
      best[i] = std::min(best[i], nanoseconds_a_run(feeder, samples.size()));
    }
  }
  return best;
}

void require_same_counts(const Contestant& a, const Contestant& b) {
  if (!std::ranges::equal(counts_of(a.program), counts_of(b.program), {}, &Count::packets,
                          &Count::packets)) {
    throw Error("{} and {} count differently", a.name, b.name);
  }
}

void run(const Path& captures, std::span<char*> models) {
  std::vector<Sample> samples = samples_below(captures);
  const bpf_object* harness = build(FEEDER, samples.size());
  const KernelProgram feeder = program_in(harness, "feeder");
  std::vector<Contestant> contestants;
  contestants.push_back({"empty program", program_in(harness, "empty")});
  contestants.push_back({"parse and count", program_of(parsing_program(), 1)});
  for (const Path file : models) {
    const Model model = read_model(file);
    const std::string name = file.parent_path().filename();
    contestants.push_back({name + ", offramp", as_tables(model)});
    contestants.push_back(
        {name + ", if/else", program_of(branching_program(model), model.labels.size())});
  }

  const std::vector<double> in_order = race(feeder, samples, contestants);
  std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
  std::ranges::shuffle(samples, dice);
  const std::vector<double> shuffled = race(feeder, samples, contestants);
  for (Sample& sample : samples) scramble(sample, dice);
  const std::vector<double> scrambled = race(feeder, samples, contestants);
  for (size_t i = 2; i < contestants.size(); i += 2) {
    require_same_counts(contestants[i], contestants[i + 1]);
  }

  Cells rows = {
      {"ns a packet", "as captured", "x empty", "shuffled", "x empty", "scrambled", "x empty"}};
  for (size_t i = 0; i < contestants.size(); ++i) {
    auto& row = rows.emplace_back(1, contestants[i].name);
    for (const auto& times : {in_order, shuffled, scrambled}) {
      row.push_back(fmt::format("{:.1f}", times[i]));
      row.push_back(fmt::format("{:.2f}", times[i] / times[0]));
    }
  }
  double bare = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    bare = std::min(bare, nanoseconds_a_run(contestants[0].program, samples.size()));
  }
  fmt::print("{}\n{} packets. Without the feeder, the empty program takes {:.1f} ns.\n",
             text_table(rows), with_commas(samples.size()), bare);
}

}  // namespace
}  // namespace offramp

int main(int argc, char** argv) try {
  if (argc < 3) throw offramp::Error("usage: bench-xdp CAPTURES_FOLDER MODEL...");
  offramp::run(argv[1], {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench-xdp: %s\n", error.what());
  return 2;
}
