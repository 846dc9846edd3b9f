// The seed decides the history and the faults. The timing of the nodes is the machine's.

#include "tests/stores/sink_trial.hpp"
#include "tests/stores/web.hpp"
#include "tests/support/catch.hpp"

#include <array>
#include <csignal>
#include <deque>
#include <random>

namespace penstock::test {
namespace {

const source_table orders{
    "orders", "id", {{"id", "int"}, {"state", "varchar(16)"}, {"note", "varchar(16)"}}};
const source_table items{
    "items", "id", {{"id", "int"}, {"order_id", "int"}, {"sku", "varchar(16)"}}};
const source_table payments{
    "payments", "id", {{"id", "int"}, {"order_id", "int"}, {"way", "varchar(16)"}}};

/// A source with few rows and many changes, whose partitions lag each other at random.
class shop {
public:
  shop(unsigned seed, bool is_joined) : random_{seed}, is_joined_{is_joined} {}

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  /// Makes some changes, and publishes most of those that wait.
  void work(sink_trial& job) {
    for (int count = 0; count < 40; ++count)
      change(is_joined_ ? *std::array{&orders, &items, &items, &payments}.at(random_() % 4)
                        : orders);
    for (int partition = 0; partition < sink_trial::partitions; ++partition)
      publish(job, partition, static_cast<std::size_t>(below(12)));
  }

  void publish(sink_trial& job, int partition, std::size_t kept) {
    for (auto& queue = waiting_[partition]; queue.size() > kept; queue.pop_front())
      job.send(partition, queue.front());
  }

  json documents() {
    json all = json::object();
    for (const auto& [id, image] : rows_[orders.name])
      all[std::to_string(id)] = image;
    for_children([&](const source_table& of, const std::string& parent, const json& child) {
      if (all.contains(parent) && &of == &items)
        all[parent]["items"].push_back(child);
      else if (all.contains(parent))
        all[parent].emplace("payment", child);
    });
    return all;
  }

  json cells() {
    json all = json::object();
    for (const auto& [id, image] : rows_[orders.name])
      (all[std::to_string(id)] = image)["id"] = std::to_string(id);
    for_children([&](const source_table& of, const std::string& parent, const json& child) {
      all[parent][(&of == &items ? "items/" : "payment/") + child.at("id").dump()] = child;
    });
    return all;
  }

private:
  /// The ids have one digit or two, which tells their order from that of their text.
  int any_id(const source_table& of) { return 5 + below(&of == &items ? 16 : 8); }

  json any_value(const std::string& column) {
    const int choice = below(8);
    if (choice == 0)
      return nullptr;
    if (column == "order_id")
      return any_id(orders);
    return choice == 1 ? "" : "v" + std::to_string(++values_);
  }

  void change(const source_table& of) {
    const int id = any_id(of);
    const int home = homes_.try_emplace({of.name, id}, below(sink_trial::partitions)).first->second;
    std::deque<std::string>& queue = waiting_[home];
    const auto [found, is_new] = rows_[of.name].try_emplace(id, json{{"id", id}});
    json& image = found->second;
    if (!is_new && below(4) == 0) {
      queue.push_back(of.erase(image));
      rows_[of.name].erase(found);
      return;
    }
    json old = json::object();
    json changed{{"id", id}};
    for (const auto& [column, type] : of.types.items()) {
      if (column == "id" || (!is_new && below(2) == 0))
        continue;
      old[column] = image[column];
      changed[column] = image[column] = any_value(column);
    }
    const bool is_whole = is_joined_ || below(2) == 0;
    queue.push_back(is_new ? of.insert(image) : of.update(is_whole ? image : changed, old));
  }

  void for_children(const auto& visit) {
    for (const source_table* of : {&items, &payments}) {
      for (const auto& [id, image] : rows_[of->name]) {
        json child = image;
        child.erase("order_id");
        if (!image.at("order_id").is_null())
          visit(*of, image.at("order_id").dump(), child);
      }
    }
  }

  std::mt19937 random_;
  bool is_joined_;
  int values_ = 0;
  std::map<std::string, std::map<int, json>> rows_;
  std::map<std::pair<std::string, int>, int> homes_;
  std::map<int, std::deque<std::string>> waiting_;
};

struct shop_trial : sink_trial {
  shop_trial(const std::string& sort, unsigned seed, bool is_joined)
      : sink_trial{sort}, kind{sort}, source{seed, is_joined} {
    rules = rule_for(orders);
    if (!is_joined)
      return;
    stream += "row_image = 'full'";
    rules += rule_for(items, "parent = 'order_id'") +
             rule_for(payments, "parent = 'order_id'\nfield = 'payment'\nshape = 'object'");
  }

  /// Starts a node, and returns when it has a request in the trap, or has done all without.
  std::unique_ptr<process> start_behind(const trap& between, bool is_before_index) {
    if (is_before_index)
      keys = "search = '" + between.url() + "'";
    else
      url = between.url();
    auto node = start();
    go_direct();
    REQUIRE(
        eventually([&] { return between.has_caught() || node->has_ended() || has_caught_up(); }));
    INFO(node->log());
    REQUIRE_FALSE(node->has_ended());
    return node;
  }

  void finish_history() {
    for (int partition = 0; partition < partitions; ++partition)
      source.publish(*this, partition, 0);
    run_to_end();
  }

  void require_exact() {
    if (kind != "opensearch")
      REQUIRE(json::diff(source.cells(), cells_in(name)) == json::array());
    if (kind == "hbase")
      return;
    json found = documents_in(name);
    // A child that came and went within a batch may have left an empty list, or none.
    for (json& document : found)
      if (document.contains("items") && document["items"].empty())
        document.erase("items");
    REQUIRE(json::diff(source.documents(), found) == json::array());
  }

  std::string kind;
  shop source;
};

enum class fault : std::uint8_t { kill, kill_and_deliver, freeze, freeze_and_rewind };

void suffer(shop_trial& job, fault what) {
  const bool is_before_index = job.kind == "hbase+search" && job.source.below(2) == 0;
  const int passing = job.source.below(4);
  CAPTURE(what, is_before_index, passing);
  trap between{is_before_index ? server("opensearch").value() : job.url, job.name, passing};
  job.source.work(job);
  auto node = job.start_behind(between, is_before_index);
  const bool is_frozen = what == fault::freeze || what == fault::freeze_and_rewind;
  node->signal(is_frozen ? SIGSTOP : SIGKILL);
  if (what == fault::kill)
    between.drop();
  // Under a new epoch, no stamp tells the frozen node that it is behind.
  if (what == fault::freeze_and_rewind)
    job.succeed("rewind", "--keep-offsets --apply");

  job.source.work(job);
  job.finish_history();
  job.require_exact();

  between.deliver();
  node->signal(SIGCONT);
  node->signal(SIGTERM); // It ends only once its batches have had their answers.
  node->finish();
  job.require_exact();
}

TEST_CASE("a random history ends in exactly its documents and cells, whatever befalls the nodes",
          "[property]") {
  const lines kinds = sink_names({"opensearch", "hbase", "hbase+search"});
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  const bool is_joined = GENERATE(false, true);
  const unsigned seed = first_seed() + (is_joined ? 100 : 0) + static_cast<unsigned>(kind.size());
  CAPTURE(kind, is_joined, seed);
  shop_trial job{kind, seed, is_joined};
  for (const fault what :
       {fault::kill_and_deliver, fault::freeze, fault::kill, fault::freeze_and_rewind})
    suffer(job, what);

  job.succeed("rewind", "--to-earliest --apply");
  suffer(job, fault::freeze);
  CHECK(job.held().empty());
}

TEST_CASE("a crash between the writes to HBase and to the index is made good by the next node",
          "[property]") {
  if (sink_names({"hbase+search"}).empty())
    return;
  const bool is_joined = GENERATE(false, true);
  CAPTURE(is_joined, first_seed());
  shop_trial job{"hbase+search", first_seed(), is_joined};
  job.source.work(job);
  job.finish_history();
  // Timing decides which changes come before the crash, and they may leave the cells as they were.
  for (int round = 0, torn = 0; torn < 2; ++round) {
    REQUIRE(round < 20);
    const json cells = cells_in(job.name);
    const json documents = documents_in(job.name);
    job.source.work(job);
    for (int partition = 0; partition < sink_trial::partitions; ++partition)
      job.source.publish(job, partition, 0);
    trap between{server("opensearch").value(), job.name};
    job.start_behind(between, true).reset();
    between.drop();
    torn += cells_in(job.name) == cells ? 0 : 1;
    REQUIRE(documents_in(job.name) == documents);
    // No later change comes to publish these rows in passing.
    job.run_to_end();
    job.require_exact();
  }
}

} // namespace
} // namespace penstock::test
