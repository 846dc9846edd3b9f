#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

/// What tests need from the machine: folders, servers, samples and patience.
namespace penstock::test {

/// A new folder, removed with its contents at the end of the scope.
class scratch_folder {
public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Both return the file's path.
  std::filesystem::path write(const std::string& name, std::string_view contents);
  std::filesystem::path append(const std::string& name, std::string_view contents);

private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& file);

/// Of the environment.
[[nodiscard]] std::optional<std::string> variable(const std::string& name);

/// Letters and digits that no other test, here or in an earlier run, has used.
[[nodiscard]] std::string unique_name();

/// The address of "kafka", "mariadb" or "mysql", or the folder of their "certificates", as
/// `scripts/services.sh env` gives it. If there is none, this names the test as skipped, and the
/// caller returns.
[[nodiscard]] std::optional<std::string> server(const std::string& name);

/// A program on the PATH. Otherwise as `server`; but where CI=true, it throws.
[[nodiscard]] std::optional<std::string> tool(const std::string& name);

/// A public sample message file, if this machine has them. Otherwise as `server`.
[[nodiscard]] std::optional<std::filesystem::path> sample(const std::string& name);

/// Zero, unless PENSTOCK_SEED asks a property test for other cases.
[[nodiscard]] unsigned first_seed();

/// Polls until the condition holds. False only after a wait that no healthy run needs.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

} // namespace penstock::test
