// Where the facts say more of a finding's layer than its code does.

#include <gmock/gmock.h>

#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

std::optional<Layer> layer_of_missing(const std::string& library, const text::Strings& needs) {
  const Framework package{.name = "A",
                          .module = "a",
                          .location = "/a",
                          .on_import = {.problems = {{.library = library}}},
                          .needs = needs};
  return diagnosed({.python = PythonEnvironment{}, .frameworks = {package}}).findings.at(0).layer;
}

TEST(Layers, OnlyAFrameworksMissingLibraryOfNvidiasIsTheCudaLayers) {
  EXPECT_EQ(layer_of_missing("libcudnn_ops.so.9", {}), Layer::cuda);
  EXPECT_EQ(layer_of_missing("cudart64_12.dll", {}), Layer::cuda);
  EXPECT_EQ(layer_of_missing("libcurl.so.4", {}), Layer::framework);
  EXPECT_EQ(layer_of_missing("libcudart.so.11", {"torch"}), Layer::extension);
}

TEST(Layers, AWrongResultLiesWhereItWasComputed) {
  const auto layer_of_row = [](const std::string& backend, Device device) {
    const Measurement row{.backend = backend,
                          .outcome = Outcome::failed,
                          .fault = MeasurementFault::wrong_value,
                          .device = device};
    return diagnosed({.question = {.expected = Device::gpu}, .measurements = {row}})
        .findings.at(0)
        .layer;
  };
  EXPECT_EQ(layer_of_row("cublas", Device::gpu), Layer::cuda);
  EXPECT_EQ(layer_of_row("builtin", Device::gpu), Layer::gpu);
  EXPECT_EQ(layer_of_row("builtin", Device::cpu), Layer::none);
}

}  // namespace
}  // namespace gpuvet
