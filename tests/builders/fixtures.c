#include "harness/suite.h"
const struct test fixture_tests[] = {{0}};
