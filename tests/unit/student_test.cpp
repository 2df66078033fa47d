#include <gtest/gtest.h>

#include "bench/analysis/interval.hpp"

namespace bench {
namespace {

TEST(Student, GivesTheTabulatedQuantiles) {
  EXPECT_NEAR(student_quantile(0.025, 1), 12.7062, 1e-4);
  EXPECT_NEAR(student_quantile(0.025, 4), 2.7764, 1e-4);
  EXPECT_NEAR(student_quantile(0.0005, 10), 4.5869, 1e-4);
  EXPECT_EQ(student_quantile(0.025, 0), student_quantile(0.025, 1));
}

}  // namespace
}  // namespace bench
