#include "tests/chaos/churn.hpp"

#include "tests/rig/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <thread>
#include <utility>

namespace penstock::test {
namespace {

constexpr std::size_t rows_in_play = 200;
/// About 1,500 changes a second.
constexpr int steps_at_once = 6;
constexpr std::chrono::milliseconds pace{10};

} // namespace

churn::churn(topic& stream, unsigned seed) : stream_{&stream}, random_{seed} {
  publishing_ = std::async(std::launch::async, [this] {
    for (; !is_stopping_; std::this_thread::sleep_for(pace))
      for (int count = 0; count < steps_at_once; ++count)
        step();
    stream_->flush();
  });
}

lines churn::finish() {
  is_stopping_ = true;
  publishing_.get();
  lines all;
  for (const auto& [id, stored] : rows_)
    all.push_back(fmt::format("{}|{}|{}", id, stored.code.value(), stored.version));
  return all;
}

void churn::step() {
  if (in_play_.size() < rows_in_play) {
    add(last_id_ + 1);
    return;
  }
  std::ranges::shuffle(in_play_, random_);
  const int id = in_play_.back();
  const std::optional<int> code = rows_.at(id).code;
  const auto choice = random_() % 10;
  if (choice < 2) { // Its value goes to a new row.
    publish(id, erase("churn", image_of(id)));
    ++version_;
    rows_.erase(id);
    in_play_.pop_back();
    add(code);
  } else if (choice < 4) { // A last, partial update.
    rows_.at(id).version = ++version_;
    publish(id, update("churn",
                       fmt::format(R"({{"id":"{}","version":"{}"}})", id, rows_.at(id).version)));
    in_play_.pop_back();
  } else { // Two to four rows pass their values round.
    set(id, std::nullopt);
    std::optional<int> free = code;
    for (const int other : std::span{in_play_}.first(1 + (random_() % 3)))
      set(other, std::exchange(free, rows_.at(other).code));
    set(id, free);
  }
}

void churn::add(std::optional<int> code) {
  const int id = in_play_.emplace_back(++last_id_);
  rows_[id] = {code, ++version_};
  publish(id, insert("churn", image_of(id)));
}

void churn::set(int id, std::optional<int> code) {
  const std::string before = image_of(id);
  rows_.at(id) = {code, ++version_};
  publish(id, update("churn", image_of(id), before));
}

void churn::publish(int id, const std::string& message) {
  stream_->send(id % partitions, message);
}

std::string churn::image_of(int id) const {
  const auto& [code, version] = rows_.at(id);
  return fmt::format(R"({{"id":"{}","code":{},"version":"{}"}})", id,
                     code ? fmt::format(R"("{}")", *code) : "null", version);
}

} // namespace penstock::test
