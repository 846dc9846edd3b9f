#pragma once

#include "core/finding.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

class key_value_store;

/// What `verify` or `copy` keeps about one target on its own disk, in RocksDB: how far a full
/// comparison has come, and the findings that the target cannot keep. Any call may throw `failure`.
class verify_journal {
public:
  verify_journal(const std::filesystem::path& state_dir, const std::string& target,
                 const char* command = "verify");
  ~verify_journal();

  /// Another command has the journal open, so this one lacks what was kept before.
  [[nodiscard]] bool is_spare() const;

  [[nodiscard]] std::optional<std::string> progress() const;
  /// Nothing forgets it.
  void save_progress(const std::optional<std::string>& text);

  [[nodiscard]] std::vector<finding> list() const;
  void write(std::span<const finding> findings);
  void erase(std::span<const finding> findings);

private:
  std::unique_ptr<key_value_store> store_;
};

} // namespace penstock
