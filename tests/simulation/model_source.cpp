#include "tests/simulation/model_source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock::simulation {
namespace {

constexpr std::size_t id_count = 8;
constexpr std::size_t email_count = 7;

} // namespace

void model_source::step() {
  const std::string id = std::to_string(clock_->below(id_count));
  const std::string other = std::to_string(clock_->below(id_count));
  const std::string email = any_email();
  const std::size_t choice = clock_->below(10);
  if (!rows_.contains(id)) {
    insert(id, email);
  } else if (choice < 2) {
    publish(id, fmt::format("remove shop.users -id={} -email={}", id, rows_.at(id)[1]));
    rows_.erase(id);
  } else if (choice < 4) {
    update(id, id, is_free(email) ? std::optional{email} : std::nullopt);
  } else if (rows_.contains(other)) {
    const std::string mine = rows_.at(id)[1];
    update(id, id, "NULL");
    const std::string theirs = rows_.at(other)[1];
    update(other, other, mine);
    if (other != id)
      update(id, id, theirs);
  } else {
    update(id, ways_.moves_keys ? other : id, std::nullopt);
  }
}

std::optional<row> model_source::find(const row_key& key) const {
  const auto found = rows_.find(std::string{key.parts().at(0).bytes()});
  return found == rows_.end() ? std::nullopt : std::optional{test::row_of(found->second)};
}

std::string model_source::any_email() {
  return fmt::format("e{}", clock_->below(email_count));
}

bool model_source::is_free(const std::string& email) const {
  return std::ranges::none_of(rows_, [&](const auto& entry) { return entry.second[1] == email; });
}

void model_source::insert(const std::string& id, const std::string& email) {
  const std::string granted = is_free(email) ? email : "NULL";
  const test::texts& made = rows_[id] = {id, granted, std::to_string(++version_)};
  publish(id, fmt::format("put shop.users id={} email={} note={}", id, made[1], made[2]));
}

void model_source::update(const std::string& id, const std::string& new_id,
                          const std::optional<std::string>& email) {
  const test::texts old = rows_.extract(id).mapped();
  const test::texts& made =
      rows_[new_id] = {new_id, email.value_or(old[1]), std::to_string(++version_)};
  const bool is_partial = ways_.sends_partial_images && !email;
  publish(new_id, is_partial
                      ? fmt::format("patch shop.users -id={} id={} note={}", id, new_id, made[2])
                      : fmt::format("put shop.users -id={} -email={} id={} email={} note={}", id,
                                    old[1], new_id, made[1], made[2]));
}

void model_source::publish(const std::string& id, const std::string& message) {
  topic_.publish(std::stoul(id), message);
}

} // namespace penstock::simulation
