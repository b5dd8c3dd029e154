#include <random>

#include "frames/frames.h"
#include "harness/harness.h"
#include "packet/flow_table.h"

namespace offramp {
namespace {

Frame datagram(uint8_t from, uint8_t to, size_t length) {
  Frame frame = ethernet(kTypeIpv4) + ipv4(kProtocolUdp, 0, 0, from, to) + udp(from, to);
  frame.resize(length);
  return frame;
}

TEST(Flows, CoverBothDirectionsAndStopAfterFourPackets) {
  const std::vector<Frame> frames = {datagram(1, 2, 100), datagram(1, 3, 70),  datagram(2, 1, 60),
                                     ethernet(kTypeArp),  datagram(1, 2, 200), datagram(2, 1, 90),
                                     datagram(1, 2, 1000)};
  EXPECT_EQ(rows_of(frames, parse_fields("flow")),
            (std::vector<Row>{{1, 100, 100, 100, 0, 0, 0},
                              {1, 70, 70, 70, 0, 0, 0},
                              {2, 60, 100, 160, 2000, 2000, 2000},
                              {0, 0, 0, 0, 0, 0, 0},
                              {3, 60, 200, 360, 2000, 2000, 4000},
                              {4, 60, 200, 450, 1000, 2000, 5000},
                              {4, 60, 200, 450, 1000, 2000, 5000}}));
}

TEST(Flows, DifferInAnyPartOfTheTuple) {
  const Frame v4 = ethernet(kTypeIpv4);
  const Frame v6 = ethernet(kTypeIpv6);
  const std::vector<Frame> frames = {
      v4 + ipv4(kProtocolUdp) + udp(5, 6),
      v4 + ipv4(kProtocolUdp) + udp(6, 5),
      v4 + ipv4(kProtocolTcp) + tcp(5, 6),
      v6 + ipv6(kProtocolUdp) + udp(5, 6),
      v6 + ipv6(kProtocolUdp, 1, 3) + udp(5, 6),
      v6 + ipv6(kProtocolDestination, 2, 1) + extension(kProtocolUdp) + udp(6, 5)};
  EXPECT_EQ(rows_of(frames, parse_fields("flow.packets")),
            (std::vector<Row>{{1}, {1}, {1}, {1}, {1}, {2}}));
}

TEST(Flows, GapsNeitherWrapNorRunBackwards) {
  FlowState flow{};
  for (const uint64_t time : {100UL, 50UL, 1UL << 40, 1UL << 41}) update_flow(&flow, 60, time);
  EXPECT_EQ(flow.iat_min, 0);
  EXPECT_EQ(flow.iat_max, UINT32_MAX);
  EXPECT_EQ(flow.iat_sum, UINT32_MAX);
}

TEST(FlowTable, KeepsRecentFlowsAndNeverLendsAState) {
  constexpr size_t kCapacity = 300;
  FlowTable table(kCapacity);
  std::vector<size_t> last_step(2000);
  size_t forgotten = 0;
  std::mt19937 random(1);
  for (size_t step = 1; step < 50000; ++step) {
    const uint32_t flow = 1 + random() % (last_step.size() - 1);
    FlowState& state = table.state_of({.addresses = {{flow}}, .version = 4});
    if (state.len_sum == 0 && last_step[flow] != 0) {
      ASSERT_GT(step - last_step[flow], kCapacity);
      ++forgotten;
    }
    ASSERT_TRUE(state.len_sum == 0 || state.len_sum == flow);
    state.len_sum = flow;
    last_step[flow] = step;
  }
  EXPECT_GT(forgotten, 0);
}

}  // namespace
}  // namespace offramp
