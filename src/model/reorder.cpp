#include "model/reorder.h"

#include <algorithm>

namespace offramp {

std::optional<Model> with_features(Model model, std::span<const std::string> names) {
  std::vector<uint32_t> places;
  for (const Feature& feature : model.features) {
    places.push_back(std::ranges::find(names, feature.name) - names.begin());
    if (places.back() == names.size()) return std::nullopt;
  }
  const auto move_to_places = [&]<typename Item>(std::vector<Item>& items) {
    std::vector<Item> moved(names.size());
    for (size_t i = 0; i < items.size(); ++i) moved[places[i]] = std::move(items[i]);
    items = std::move(moved);
  };

  move_to_places(model.features);
  for (size_t i = 0; i < names.size(); ++i) model.features[i].name = names[i];
  if (auto* forest = std::get_if<Forest>(&model.form)) {
    for (Test& test : forest->tests) test.feature = places[test.feature];
  } else {
    for (auto& terms : std::get<Polynomial>(model.form).terms) move_to_places(terms);
  }
  return model;
}

}  // namespace offramp
