#include "interpreter/interpreter.h"

#include "engine/engine.h"
#include "engine/random/random_models.h"
#include "harness/harness.h"
#include "map/map.h"
#include "pipeline/interpret.h"

namespace offramp {
namespace {

// Makes pipelines that no mapper would: overlapping entries, every match kind on every kind of
// variable, and sums that wrap and are then matched.
class RandomPipeline {
 public:
  explicit RandomPipeline(Dice& dice) : dice_(dice) {
    pipeline_.source = dice.one_in(4) ? Source::kFloat64 : Source::kPacket;
    pipeline_.inputs = {"a", "b", "c"};
    for (const int bits : {16, 8, 32})
      add_variable(pipeline_.source == Source::kPacket ? bits : 64);
    for (int i = 0; i < 3; ++i) writable_.push_back(add_variable(dice.between(1, 100)));
    const int score_bits = dice.between(3, 64);
    const bool is_signed = dice.one_in(2);
    for (int i = 0; i < 3; ++i) scores_.push_back(add_variable(score_bits, is_signed));
    pipeline_.result = add_variable(8);
    pipeline_.labels.resize(256);
    writable_.insert(writable_.end(), scores_.begin(), scores_.end());

    add_table(0, random_effects());
    for (size_t i = dice.between(1, 8); i > 0; --i) add_step();
    if (dice.one_in(2)) {
      Highest highest{scores_};
      if (dice.one_in(2)) highest.lead = scores_[0];
      pipeline_.steps.emplace_back(highest);
    } else {
      add_table(2, {{pipeline_.result, Op::kSet}});
    }
  }

  const Pipeline& get() const { return pipeline_; }

 private:
  VariableId add_variable(int bits, bool is_signed = false) {
    pipeline_.variables.push_back({"v", bits, is_signed});
    return pipeline_.variables.size() - 1;
  }

  Bits random_bits(int bits) {
    return (Bits(dice_.bits(64)) << 64 | dice_.bits(64)) & ones(dice_.between(0, bits));
  }

  Slice random_slice() {
    const Slice all = whole(pipeline_, dice_.below(pipeline_.variables.size()));
    if (dice_.one_in(3)) return all;
    const int bits = dice_.between(1, std::min(all.bits, 9));
    return {all.variable, static_cast<int>(dice_.between(0, all.bits - bits)), bits};
  }

  Pattern random_pattern(const Key& key) {
    const int bits = key.slice.bits;
    const Bits value = random_bits(bits);
    if (key.match == Match::kRange) return {value, value | random_bits(bits)};
    Bits mask = ones(bits);
    if (key.match == Match::kLpm) mask ^= ones(dice_.between(0, bits));
    if (key.match == Match::kTernary) mask = random_bits(bits) & random_bits(bits);
    return {value & mask, mask};
  }

  std::vector<Effect> random_effects() {
    std::vector<Effect> effects;
    for (const VariableId id : writable_) {
      const size_t ops = pipeline_.variables[id].bits <= 64 ? 3 : 2;
      if (dice_.one_in(2)) effects.push_back({id, static_cast<Op>(dice_.below(ops))});
    }
    return effects;
  }

  void add_table(size_t keys, const std::vector<Effect>& effects) {
    Table table{.effects = effects};
    while (table.keys.size() < keys) {
      table.keys.push_back({random_slice(), static_cast<Match>(dice_.below(4))});
    }
    table.entries.resize(keys == 0 ? 1 : dice_.below(40));
    for (Entry& entry : table.entries) {
      for (const Key& key : table.keys) entry.patterns.push_back(random_pattern(key));
      for (const Effect& effect : effects) {
        entry.data.push_back(random_bits(pipeline_.variables[effect.variable].bits));
      }
    }
    pipeline_.steps.emplace_back(table);
  }

  void add_step() {
    const size_t kind = dice_.below(8);
    if (kind == 0) {
      const Slice high = random_slice();
      const Slice low = random_slice();
      if (high.bits + low.bits > 100) return;
      writable_.push_back(add_variable(high.bits + low.bits));
      pipeline_.steps.emplace_back(Gather{writable_.back(), {high, low}});
    } else if (kind == 1) {
      pipeline_.steps.emplace_back(Sum{{dice_.pick(scores_)}, {dice_.pick(scores_)}});
    } else if (kind == 2) {
      pipeline_.steps.emplace_back(Vote{{scores_[0]}, {scores_[1], scores_[2]}});
    } else {
      add_table(dice_.between(1, 2), random_effects());
    }
  }

  Dice& dice_;
  Pipeline pipeline_;
  std::vector<VariableId> writable_;
  std::vector<VariableId> scores_;
};

template <typename Classifier, typename Batch>
std::vector<uint32_t> classes_of(const Classifier& classifier, const Batch& batch) {
  std::vector<uint32_t> classes(batch.rows());
  classifier.classify(batch, classes);
  return classes;
}

template <typename Batch>
std::vector<uint32_t> reference_classes(const Pipeline& pipeline, const Batch& batch) {
  std::vector<uint32_t> classes;
  for (size_t i = 0; i < batch.rows(); ++i) {
    std::vector<uint64_t> keys;
    for (const double x : batch.row(i)) keys.push_back(checked_key(pipeline, keys.size(), x));
    classes.push_back(interpret(pipeline, keys).result);
  }
  return classes;
}

TEST(Interpreter, AnswersAsTheReferenceOnAnyPipeline) {
  for_each_seed(300, [](Dice& dice) {
    const RandomPipeline pipeline(dice);
    FieldBatch batch(3, 600);
    for (size_t rows = dice.below(600); rows > 0; --rows) {
      const auto field = [&](int bits) -> uint32_t { return dice.bits(dice.between(1, bits)); };
      batch.append(std::array{field(16), field(8), field(32)});
    }
    const std::vector<uint32_t> expected = reference_classes(pipeline.get(), batch);
    const Interpreter interpreter(pipeline.get());
    for_each_simd([&] { ASSERT_EQ(classes_of(interpreter, batch), expected); });
    ASSERT_EQ(classes_of(interpreter, converted<double>(batch)), expected);
  });
}

MapOptions random_options(Dice& dice) {
  return {.match = dice.pick(std::array{Match::kRange, Match::kTernary, Match::kLpm}),
          .style = {.widest_code = dice.one_in(3) ? 16 : 2048, .code_per_feature = dice.one_in(2)}};
}

TEST(Interpreter, AgreesWithTheEngineOnMappedForests) {
  for_each_seed(100, [](Dice& dice) {
    Model model = random_forest(dice);
    const FieldBatch fields = random_fields(dice, model, 600);
    const Pipeline on_fields = map_model(model, random_options(dice));
    ASSERT_EQ(classes_of(Interpreter(on_fields), fields), classes_of(Engine(model), fields));

    for (Feature& feature : model.features) feature.name += " measured";
    const RealBatch reals = random_reals(dice, model, 600);
    const Pipeline on_reals = map_model(model, random_options(dice));
    ASSERT_EQ(classes_of(Interpreter(on_reals), reals), classes_of(Engine(model), reals));
    const FloatBatch floats = converted<float>(reals);
    ASSERT_EQ(classes_of(Interpreter(on_reals), floats), classes_of(Engine(model), floats));
  });
}

TEST(Interpreter, AnswersAsTheReferenceOnMappedPolynomials) {
  for_each_seed(20, [](Dice& dice) {
    const Model model = random_polynomial(dice);
    const FieldBatch batch = random_fields(dice, model, 100);
    const Pipeline pipeline = map_model(model, {});
    ASSERT_EQ(classes_of(Interpreter(pipeline), batch), reference_classes(pipeline, batch));
  });
}

TEST(Interpreter, RefusesWhatAHeaderFieldCannotHold) {
  const Pipeline pipeline{.inputs = {"ip.proto"}, .variables = {{"ip_proto", 8}}};
  EXPECT_EQ(checked_key(pipeline, 0, 255), 255);
  for (const double value : {256.0, -1.0, 1.5, 1e30}) {
    EXPECT_THAT([&] { checked_key(pipeline, 0, value); }, fails_with("from 0 to 255"));
  }
  EXPECT_THAT([&] { checked_key(pipeline, 0, NAN); }, fails_with("ip.proto is missing"));
}

}  // namespace
}  // namespace offramp
