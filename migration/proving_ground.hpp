#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"
#include "core/catalog.hpp"
#include "core/transaction.hpp"

#include <memory>

namespace penstock {

/// A promise of the write protocol that a server has broken.
class broken_promise : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A scratch schema on a user's server, with Penstock's own tables and three of its own:
///
///   items  (id counts up, code is unique, amount)
///   words  (word is the key, amount)
///   kinds  (id, and a column of each type)
class proving_ground {
public:
  /// Nothing for NULL.
  using cells = std::vector<std::optional<std::string>>;
  using lines = std::vector<std::string>;

  /// It connects to nothing yet.
  explicit proving_ground(endpoint address);

  /// Both throw as a target does.
  void build();
  void remove();

  [[nodiscard]] const std::string& name() const { return address_.scratch_database; }
  [[nodiscard]] std::unique_ptr<target> connect() const;
  [[nodiscard]] target& link() { return *link_; }
  [[nodiscard]] const table& operator[](const std::string& table_name) const;

  /// Empties the tables, held rows included, over a new connection.
  void reset();
  /// Fences the partition's last owner.
  [[nodiscard]] static claim_ptr claim_partition(target& over, std::int32_t number);

  /// Columns past the last cell are unknown, which makes it a partial image.
  [[nodiscard]] static change put(const table& into, const cells& given);
  [[nodiscard]] static change removal(const table& from, const std::string& key);

  /// As one batch, under the first partition's claim.
  outcomes apply(const table& into, std::vector<change> changes) {
    return apply(*link_, owner_, into, std::move(changes));
  }
  static outcomes apply(target& over, const claim_ptr& owner, const table& into,
                        std::vector<change> changes);
  [[nodiscard]] const claim_ptr& owner() const { return owner_; }

  /// Until none is released.
  void retry_held();
  [[nodiscard]] std::int64_t count_held();

  /// Throws `broken_promise` unless the table has just these rows, each as `1|a|NULL`.
  void expect(const table& in, lines wanted);

private:
  endpoint address_;
  std::unique_ptr<target> link_;
  std::optional<catalog> tables_;
  claim_ptr owner_;
};

/// Throws `broken_promise` unless it holds.
void require(bool holds, const std::string& otherwise);

} // namespace penstock
