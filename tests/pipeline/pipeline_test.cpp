#include <cmath>
#include <limits>

#include "harness/harness.h"
#include "pipeline/entry_text.h"
#include "pipeline/inputs.h"
#include "pipeline/interpret.h"
#include "pipeline/store.h"
#include "pipeline/uses.h"

namespace offramp {
namespace {

// Format version 1, which every later release must open. "b" wins for TTLs from 10 to 20.
constexpr std::string_view kStored = R"({
 "format_version": 1, "target": "bmv2", "source": "packet", "inputs": ["ip.ttl"], "labels": ["a", "b"],
 "unsure": null, "min_confidence": 0, "result": 1, "fraction_bits": 0, "hitless": true, "pass_starts": [2],
 "variables": [{"name": "ip_ttl", "bits": 8, "is_signed": false}, {"name": "class_id", "bits": 8, "is_signed": false},
               {"name": "a", "bits": 8, "is_signed": true}, {"name": "b", "bits": 8, "is_signed": true}],
 "steps": [
  {"table": {"name": "start", "purpose": "", "capacity": 1, "keys": [], "effects": [{"variable": 3, "op": "set"}]},
   "tree": null, "entries": ["=> 0xff"]},
  {"table": {"name": "ttl", "purpose": "", "capacity": 4, "effects": [{"variable": 3, "op": "add"}],
             "keys": [{"slice": {"variable": 0, "low": 0, "bits": 8}, "match": "range"}]},
   "tree": null, "entries": ["10->20 => 2", "0->30 => 1"]},
  {"highest": {"scores": [2, 3]}, "lead": null}]})";

std::string changed(std::string_view from, std::string_view to) {
  std::string text(kStored);
  return text.replace(text.find(from), from.size(), to);
}

TEST(Pipeline, FormatOneOpensAndRuns) {
  const StoredPipeline stored = parse_pipeline_json(kStored);
  const auto answer = [&](uint64_t ttl) { return interpret(stored.pipeline, {&ttl, 1}).result; };
  EXPECT_EQ(answer(10), 1);  // The first entry that matches wins, and -1 + 2 wraps around.
  EXPECT_EQ(answer(21), 0);  // The first of equal scores wins.
  EXPECT_EQ(answer(31), 0);  // A miss leaves -1, which is less than 0.
  EXPECT_EQ(parse_pipeline_json(pipeline_json(stored)).pipeline, stored.pipeline);
  EXPECT_THAT(carried_between_passes(stored.pipeline), testing::ElementsAre(3));
}

TEST(Pipeline, AReaderGivesEntriesOnlyWithTheirStep) {
  PipelineReader reader(kStored);
  EXPECT_THAT(std::get<Table>(reader.program().pipeline.steps[1]).entries, testing::IsEmpty());
  EXPECT_THAT(std::get<Table>(reader.take_step(1)).entries,
              testing::ElementsAre(Entry{{{10, 20}}, {2}}, Entry{{{0, 30}}, {1}}));
}

TEST(Pipeline, ADamagedFileIsRefusedWithTheCause) {
  const auto reading = [](const std::string& text) { return [=] { parse_pipeline_json(text); }; };
  EXPECT_THAT(reading(changed("\"format_version\": 1", "\"format_version\": 7")),
              fails_with("format version 7"));
  EXPECT_THAT(reading(changed("0->30", "0->300")),
              fails_with("table ttl, entry 2: `300` is not a number of 8 bits"));
  EXPECT_THAT(reading(changed("[2, 3]", "[2, 9]")), fails_with("a variable does not exist"));
  EXPECT_THAT(reading(changed("\"low\": 0", "\"low\": 1")), fails_with("a slice lies outside"));
  EXPECT_THAT(reading(changed("\"ttl\"", "\"x; drop()\"")), fails_with("not an identifier"));
  EXPECT_THAT(reading(std::string(1'000'000, '[')), fails_with("nests deeper"));
}

TEST(Pipeline, PatternsAreSpeltAsTheSwitchSpellsThem) {
  EXPECT_EQ(parse_pattern({{0, 0, 12}, Match::kLpm}, "0xabc/5"), (Pattern{0xa80, 0xf80}));
  EXPECT_EQ(parse_pattern({{0, 0, 8}, Match::kTernary}, "255&&&0x0f"), (Pattern{15, 15}));
  std::string text;
  append_entry(text, {{{0, 0, 12}, Match::kLpm}, {{0, 0, 1}, Match::kExact}},
               {{{0xa80, 0xf80}, {1, 1}}, {0, 16}});
  EXPECT_EQ(text, "0xa80/5 0x1 => 0x0 0x10");
}

TEST(Pipeline, KeysSortAsFloatsDo) {
  const double tiny = std::numeric_limits<float>::denorm_min();
  for (const Source source : {Source::kFloat32, Source::kFloat64}) {
    uint64_t before = key_of(source, std::nan(""));
    EXPECT_EQ(before, 0);
    for (const double value : {-HUGE_VAL, -2.5, -tiny, -0.0, 0.0, tiny, 1.0, HUGE_VAL}) {
      EXPECT_GT(key_of(source, value), before);
      before = key_of(source, value);
      EXPECT_EQ(value_of(source, before), value);
    }
  }
  EXPECT_EQ(key_of(Source::kFloat32, 1), 0xbf800000);
}

}  // namespace
}  // namespace offramp
