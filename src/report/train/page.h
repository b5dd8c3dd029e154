// The page of `train --report`.

#pragma once

#include <string>

#include "report/train/summary.h"
#include "search/study.h"

namespace offramp {

std::string training_page(const std::string& model_name, const Result& result, const Study& study);

}  // namespace offramp
