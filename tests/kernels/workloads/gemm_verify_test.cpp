#include "kernels/workloads/gemm/gemm_verify.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>

#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/backends/cpu/builtin/tuning.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

using testing::HasSubstr;

constexpr std::array all_types{Dtype::f32, Dtype::tf32, Dtype::f16, Dtype::bf16, Dtype::f64};

void multiply(const GemmOperands& operands) {
  const MicroKernel& kernel = **choose_micro_kernel("", detect_cpu());
  ASSERT_TRUE(Sgemm(kernel, choose_blocks(kernel), 2).multiply(operands));
}

// A correct product, to be spoiled.
struct Product : GemmMatrices {
  Product(const GemmShape& size, Inputs kind, Dtype dtype = Dtype::f32, std::uint64_t seed = 1)
      : GemmMatrices(*allocate(size, dtype)) {
    fill(kind, seed);
    if (dtype == Dtype::f32 && !size.transpose_a && !size.transpose_b) {
      multiply(floats());
      return;
    }
    for (std::size_t at = 0; at < c.size(); ++at) {
      const std::vector<double> all = terms(at);
      const auto add_in_f32 = [](float sum, double term) { return sum + static_cast<float>(term); };
      c.set(at, dtype == Dtype::f64 ? std::accumulate(all.begin(), all.end(), 0.0)
                                    : std::accumulate(all.begin(), all.end(), 0.0F, add_in_f32));
    }
  }

  std::vector<double> terms(std::size_t at) const {
    const auto [m, n, k, transpose_a, transpose_b] = shape;
    const std::size_t row = at / n;
    const std::size_t column = at % n;
    std::vector<double> all(k);
    for (std::int64_t term = 0; term < k; ++term) {
      all[term] = a.at(transpose_a ? term * m + row : row * k + term) *
                  b.at(transpose_b ? column * k + term : term * n + column);
    }
    return all;
  }

  float& at(std::int64_t row, std::int64_t column) const {
    return c.floats()[row * shape.n + column];
  }
  std::string complaint() const { return verify_gemm(*this).value_or(Mismatch{}).detail; }
};

// Keeps `bits` significant bits.
std::vector<float> rounded(std::span<const float> values, int bits) {
  const std::uint32_t unit = 1U << (24 - bits);
  std::vector<float> result;
  for (const float value : values) {
    result.push_back(
        std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + unit / 2) & ~(unit - 1)));
  }
  return result;
}

TEST(Verify, AcceptsRightResultsOfEveryTypeForManySeeds) {
  RandomBits random(5);
  const auto side = [&](std::int64_t most) { return std::abs(random.next_signed(1, most)); };
  for (const Dtype dtype : all_types) {
    for (int seed = 0; seed < 40; ++seed) {
      const GemmShape shape{side(9), side(12), side(seed % 8 == 0 ? 3000 : 40), seed % 2 == 0,
                            seed % 4 < 2};
      for (const Inputs inputs : {Inputs::random, Inputs::exact}) {
        ASSERT_EQ(Product(shape, inputs, dtype, seed).complaint(), "")
            << name_of(dtype) << " " << shape.str();
      }
    }
  }
}

TEST(Verify, AcceptsTheWorstOrdersOfSummation) {
  for (const Inputs inputs : {Inputs::random, Inputs::exact}) {
    for (const bool ascending : {true, false}) {
      const Product product({3, 9, 5000}, inputs);
      for (std::size_t at = 0; at < product.c.size(); ++at) {
        const std::vector<double> exact = product.terms(at);
        std::vector<float> terms(exact.begin(), exact.end());
        // All terms of one sign come first, so the partial sums are as large as they can be.
        std::ranges::sort(terms);
        if (!ascending) std::ranges::reverse(terms);
        product.c.set(at, std::accumulate(terms.begin(), terms.end(), 0.0F));
      }
      EXPECT_EQ(product.complaint(), "");
    }
  }
}

TEST(Verify, ExactInputsStayWithinTheIntegersOfTheResult) {
  for (const Dtype dtype : all_types) {
    for (const std::int64_t k : {1, 15, 16, 17, 33, 257, 4096, 1 << 20}) {
      const Product product({1, 1, k}, Inputs::exact, dtype);
      double magnitudes = 0;
      for (const double term : product.terms(0)) {
        ASSERT_TRUE(term != 0 || element_bytes(dtype) == 2);
        magnitudes += std::abs(term);
      }
      EXPECT_GT(magnitudes, 0);
      EXPECT_LE(magnitudes, std::min(0x1p24, 1 / unit_roundoff(result_type(dtype)))) << k;
    }
  }
}

void expect_each_wrong_element_is_found(const Product& product, double error) {
  const auto columns = static_cast<std::size_t>(product.shape.n);
  for (std::size_t at = 0; at < product.c.size(); ++at) {
    const double right = product.c.at(at);
    for (const double wrong : {right + error, std::numeric_limits<double>::quiet_NaN()}) {
      product.c.set(at, wrong);
      ASSERT_THAT(product.complaint(), HasSubstr("C[" + std::to_string(at / columns) + "][" +
                                                 std::to_string(at % columns) + "] is"));
    }
    product.c.set(at, right);
  }
  EXPECT_EQ(product.complaint(), "");
}

TEST(Verify, FindsOneWrongElementOrNanWhereverItIs) {
  // A typical element of the random product is 2.
  for (const auto& [dtype, error] : {std::pair{Dtype::f32, 1e-3},
                                     {Dtype::tf32, 1e-3},
                                     {Dtype::f16, 0.05},
                                     {Dtype::bf16, 0.3},
                                     {Dtype::f64, 1e-11}}) {
    for (const int layout : {0, 1, 2, 3}) {
      SCOPED_TRACE(name_of(dtype) + " " + std::to_string(layout));
      const GemmShape shape{13, 21, 40, layout / 2 == 1, layout % 2 == 1};
      expect_each_wrong_element_is_found({shape, Inputs::exact, dtype}, 1);
      expect_each_wrong_element_is_found({shape, Inputs::random, dtype}, error);
    }
  }
}

// A typical element is 21 in the random product, and about a million in the exact one.
TEST(Verify, FindsOneWrongElementAt4096) {
  for (const Inputs inputs : {Inputs::random, Inputs::exact}) {
    const Product product({4096, 4096, 4096}, inputs);
    EXPECT_EQ(product.complaint(), "");
    product.at(3001, 4095) += inputs == Inputs::exact ? 1 : 0.3F;
    EXPECT_THAT(product.complaint(), HasSubstr("C[3001][4095]"));
  }
}

TEST(Verify, FindsErrorsThatCancelInAPlainSum) {
  const Product product({200, 200, 50}, Inputs::random);
  std::swap(product.at(150, 100), product.at(150, 101));
  EXPECT_THAT(product.complaint(), HasSubstr("C[150][100]"));
}

TEST(Verify, TellsNanAndInfinityFromAWrongValue) {
  using Limits = std::numeric_limits<float>;
  const Product product({50, 60, 70}, Inputs::random);
  for (const float value : {Limits::quiet_NaN(), -Limits::infinity(), Limits::max()}) {
    product.at(49, 59) = value;
    const auto mismatch = verify_gemm(product);
    ASSERT_TRUE(mismatch);
    EXPECT_EQ(mismatch->fault, value == Limits::max() ? MeasurementFault::wrong_value
                                                      : MeasurementFault::not_finite);
    EXPECT_THAT(mismatch->detail, HasSubstr("C[49][59]"));
  }
}

TEST(Verify, RejectsAnOutputThatWasNeverWritten) {
  for (const Dtype dtype : all_types) {
    auto matrices = *GemmMatrices::allocate({2, 3, 4}, dtype);
    matrices.fill(Inputs::exact, 1);
    EXPECT_EQ(verify_gemm(matrices)->detail, "C[0][0] is NaN (not finite: 6 of 6 elements)");
  }
}

TEST(Verify, RejectsEitherInputRoundedToTf32OrToTwoBfloat16) {
  for (const std::int64_t k : {2, 100, 4096, 20000}) {
    for (const int bits : {11, 16}) {
      for (const auto input : {&GemmOperands::a, &GemmOperands::b}) {
        const Product product({8, 8, k}, Inputs::exact);
        GemmOperands cheated = product.floats();
        const std::vector<float> values = rounded(cheated.*input, bits);
        cheated.*input = values;
        multiply(cheated);
        EXPECT_THAT(product.complaint(), HasSubstr("exactly")) << k << " " << bits;
      }
    }
  }
}

TEST(Verify, RejectsF32PassedOffAsF64) {
  const Product product({8, 8, 4096}, Inputs::random, Dtype::f64);
  for (std::size_t at = 0; at < product.c.size(); ++at)
    product.c.set(at, static_cast<float>(product.c.at(at)));
  EXPECT_THAT(product.complaint(), HasSubstr("within"));
}

}  // namespace
}  // namespace gpuvet
