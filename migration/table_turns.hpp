#pragma once

#include "connectors/feeders.hpp"
#include "core/loading.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

namespace penstock {

/// Lets threads write a table together only with the rows of one source table. Of two that had the
/// same key, each could otherwise find it free, and the later would overwrite the other's row.
class table_turns {
public:
  class turn {
  public:
    /// Waits until it can have all the tables at once.
    turn(table_turns& among, const feeder& from, const rows_by_table& rows) : among_{&among} {
      for (const auto& entry : rows)
        tables_.push_back(entry.first);
      std::unique_lock guard{among.mutex_};
      among.freed_.wait(guard, [&] {
        return std::ranges::all_of(tables_, [&](const table* each) {
          return among.writers_[each].count == 0 || among.writers_[each].from == &from;
        });
      });
      for (const table* each : tables_)
        among.writers_[each] = {&from, among.writers_[each].count + 1};
    }
    turn(const turn&) = delete;
    turn& operator=(const turn&) = delete;

    ~turn() {
      const std::scoped_lock guard{among_->mutex_};
      for (const table* each : tables_)
        --among_->writers_[each].count;
      among_->freed_.notify_all();
    }

  private:
    table_turns* among_;
    std::vector<const table*> tables_;
  };

private:
  struct writers {
    const feeder* from = nullptr;
    int count = 0;
  };

  std::mutex mutex_;
  std::condition_variable freed_;
  std::map<const table*, writers> writers_;
};

} // namespace penstock
