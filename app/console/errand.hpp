#pragma once

#include "app/child_process.hpp"
#include "app/commands.hpp"
#include "app/report.hpp"

#include <array>
#include <functional>

namespace penstock {

/// One of Penstock's commands, run for the console with --json. It has a process of its own, so
/// nothing that it does can harm the node. It is killed with this object, and with this process.
class errand {
public:
  /// `words` come before the job file, and `options` after. Throws `failure`.
  errand(const invocation& on, const std::vector<std::string>& words,
         const std::vector<std::string>& options = {});
  errand(const errand&) = delete;
  errand& operator=(const errand&) = delete;
  ~errand();

  [[nodiscard]] bool has_ended() { return process_.status().has_value(); }

  /// The last that it has logged. Null if there is none.
  [[nodiscard]] json progress() const;

  /// What it printed, with its `exit_status`. Requires that it has ended. Throws `failure`.
  [[nodiscard]] json result();

  /// Throws `failure` if it takes too long, or if `goes_on` returns false.
  [[nodiscard]] json await(const std::function<bool()>& goes_on);

private:
  /// A file in memory.
  class buffer {
  public:
    explicit buffer(std::string_view contents = {});
    buffer(const buffer&) = delete;
    buffer& operator=(const buffer&) = delete;
    ~buffer();

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] std::string last(std::size_t bytes) const;

  private:
    int descriptor_;
  };

  /// A pipe whose writing end only this process has. The kernel closes that, however it ends.
  class lifeline {
  public:
    lifeline();
    lifeline(const lifeline&) = delete;
    lifeline& operator=(const lifeline&) = delete;
    ~lifeline();

    [[nodiscard]] int reading_end() const { return ends_[0]; }
    /// Has that process, which must hold the reading end, killed then.
    void tie(pid_t holder) const;

  private:
    std::array<int, 2> ends_{};
  };

  lifeline lifeline_;
  buffer input_;
  buffer output_;
  buffer log_;
  child_process process_;
};

} // namespace penstock
