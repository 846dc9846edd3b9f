#include "tests/support/surroundings.hpp"

#include "tests/support/catch.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#if __has_include(<catch2/interfaces/catch_interfaces_capture.hpp>)
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

namespace penstock::test {
namespace {

void announce_skip(const std::string& missing) {
  fmt::print(stderr, "SKIPPED (no {}): {}\n", missing,
             Catch::getResultCapture().getCurrentTestName());
}

} // namespace

std::optional<std::string> variable(const std::string& name) {
  const char* text = std::getenv(name.c_str()); // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text == nullptr ? std::nullopt : std::optional<std::string>{text};
}

scratch_folder::scratch_folder() : path_{std::filesystem::temp_directory_path() / unique_name()} {
  std::filesystem::create_directory(path_);
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path scratch_folder::write(const std::string& name, std::string_view contents) {
  std::ofstream{path_ / name, std::ios::binary} << contents;
  return path_ / name;
}

std::filesystem::path scratch_folder::append(const std::string& name, std::string_view contents) {
  std::ofstream{path_ / name, std::ios::binary | std::ios::app} << contents;
  return path_ / name;
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream{file, std::ios::binary}.rdbuf();
  return contents.str();
}

std::string unique_name() {
  std::random_device entropy;
  return fmt::format("test{:08x}{:08x}", entropy(), entropy());
}

std::optional<std::string> server(const std::string& name) {
  auto address = variable("PENSTOCK_TEST_" + absl::AsciiStrToUpper(name));
  if (!address)
    announce_skip(name);
  return address;
}

std::optional<std::string> tool(const std::string& name) {
  const std::vector<std::string> folders = absl::StrSplit(variable("PATH").value_or(""), ':');
  for (const std::filesystem::path folder : folders)
    if (std::filesystem::exists(folder / name))
      return folder / name;
  if (variable("CI") == "true")
    throw std::runtime_error{"CI needs the program " + name};
  announce_skip(name);
  return std::nullopt;
}

std::optional<std::filesystem::path> sample(const std::string& name) {
  const std::filesystem::path folder =
      variable("PENSTOCK_SAMPLES").value_or(PENSTOCK_SOURCE_DIR "/../shared/samples");
  if (std::filesystem::exists(folder / name))
    return folder / name;
  announce_skip("sample " + name);
  return std::nullopt;
}

unsigned first_seed() {
  return static_cast<unsigned>(std::stoul(variable("PENSTOCK_SEED").value_or("0")));
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{90};
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

} // namespace penstock::test
