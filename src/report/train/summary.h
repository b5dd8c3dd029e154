// What `train` prints.

#pragma once

#include <span>
#include <string>

#include "report/text.h"
#include "search/search.h"

namespace offramp {

// "134,796 rows (31,030 distinct) of 27 classes in 384 files"
std::string describe_data(const Dataset& data);

// "41,207 rows of 113 files kept back"
std::string describe_exam(const Course& course);

Cells score_cells(const Confusion& confusion);
Cells trial_cells(std::span<const Trial> trials);

std::string training_text(const Result& result);
std::string training_json(const Result& result);

}  // namespace offramp
