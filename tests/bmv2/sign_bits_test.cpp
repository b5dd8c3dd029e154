// Tofino's way of picking a class, with adder trees, run on bmv2, since no Tofino is at hand.

#include "map/map.h"
#include "model/evaluate.h"
#include "pipeline/adder_tree.h"
#include "switch.h"
#include "target/p4/commands.h"
#include "target/p4/program.h"

namespace offramp {
namespace {

// v1model has no such function.
constexpr std::string_view kMax =
    "int<32> max(in int<32> a, in int<32> b) { return a > b ? a : b; }\n";

// Lines on ip.ttl that each lead somewhere, and cross at whole numbers, so that there are ties.
Model lines(size_t classes, Rule rule) {
  Model model{
      .features = {{"ip.ttl"}}, .labels = std::vector<std::string>(classes, "c"), .rule = rule};
  Polynomial polynomial;
  for (size_t i = 0; i < score_count(model); ++i) {
    const auto slope = static_cast<double>(i);
    polynomial.bias.push_back(rule == Rule::kHighest ? -20 * slope * slope : 64 * 256);
    polynomial.terms.push_back({{0, rule == Rule::kHighest ? slope : -512 / (slope + 1) / 2}});
  }
  model.form = polynomial;
  return model;
}

class SignBits : public WithBmv2 {
 protected:
  void expect_the_models_ports(const Model& model, int score_bits) {
    Pipeline pipeline = map_model(model, {.style = {.score_bits = score_bits}});
    spread_sums(pipeline, 2);
    const std::string program =
        write_program(pipeline, Architecture::kV1model, Comparisons::kSignBits);
    Switch bmv2(scratch_.write("signs.p4", std::string(kMax) + program), model.labels.size() + 1);
    bmv2.load(scratch_.write("commands.txt",
                             write_commands(p4_tables(pipeline, Architecture::kV1model))));

    std::vector<Frame> frames;
    Departures expected(model.labels.size() + 1);
    for (int ttl = 0; ttl < 256; ++ttl) {
      Frame& frame =
          frames.emplace_back(ethernet(0x0800) + big_endian(0x45000014, 4) + big_endian(0, 4));
      frame += big_endian(ttl, 1) + big_endian(0xfd0000, 3) + big_endian(0, 8);
      expected[predict(model, std::vector<double>{static_cast<double>(ttl)}) + 1].push_back(frame);
    }
    for (size_t port = 1; port < expected.size(); ++port)
      ASSERT_FALSE(expected[port].empty()) << port;
    EXPECT_TRUE(bmv2.replay(frames) == expected);
  }
};

TEST_F(SignBits, OfPairs) { expect_the_models_ports(lines(4, Rule::kHighest), 64); }
TEST_F(SignBits, AfterATournament) { expect_the_models_ports(lines(5, Rule::kHighest), 32); }
TEST_F(SignBits, OfVotes) { expect_the_models_ports(lines(3, Rule::kPairwise), 32); }

}  // namespace
}  // namespace offramp
