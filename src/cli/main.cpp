#include "cli/dispatch.h"

int main(int argc, char** argv) { return offramp::dispatch({argv, argv + argc}); }
