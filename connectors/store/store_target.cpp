#include "connectors/store/definitions.hpp"
#include "connectors/store/store.hpp"
#include "connectors/store/store_findings.hpp"
#include "connectors/store/store_history.hpp"
#include "connectors/store/store_reader.hpp"
#include "connectors/store/store_surveyor.hpp"
#include "core/versioned_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t listing_page_rows = 500;

/// Enough of a table that no message has defined yet, to check its place in the store.
table stand_in(const table_name& name, const rule& by) {
  table made{{name, {column{.name = "key"}}, {unique_key{.parts = {key_part{.column = 0}}}}}, 0};
  made.layout = std::make_shared<const table_layout>(by.layout, made, std::vector<std::size_t>{0});
  return made;
}

class store_target final : public target {
public:
  store_target(std::unique_ptr<penstock::store> connector, std::string location,
               const std::string& job_name)
      : store_{std::move(connector)}, location_{std::move(location)},
        names_{.has_databases = false,
               .ignores_case = store_->ignores_case(),
               .is_schemaless = true,
               .is_feed = store_->is_feed()},
        own_{store_->records(), job_name},
        job_{store_->records(), own_, job_name, [this] { return sample_versions(); }},
        history_{store_->records(), own_, job_name},
        findings_{store_->records(), own_, job_, job_name} {}

  [[nodiscard]] bool has_lanes() const override { return store_->has_lanes(); }
  naming names() override { return names_; }

  std::vector<table_schema> describe(std::span<const rule> rules) override {
    rules_.assign(rules.begin(), rules.end());
    return definitions_.describe(rules_, names_);
  }

  std::vector<diagnostic> check(const catalog& tables) override {
    rules_ = tables.rules();
    std::vector<diagnostic> problems;
    const auto check_table = [&](const table& of) {
      for (diagnostic& problem : store_->check(of))
        if (std::ranges::count(problems, problem) == 0)
          problems.push_back(std::move(problem));
    };
    std::set<std::string> defined;
    for (const table* bound : tables.tables()) {
      check_table(*bound);
      defined.insert(bound->name.table);
    }
    for (const rule& by : rules_)
      if (const table_name name = names_.fold(by.destination_pattern());
          !by.exclude && is_store_name(name.table) && !defined.contains(name.table))
        check_table(stand_in(name, by));

    // A definition is stored only once its table has room.
    for (const table_schema& stored : definitions{store_->records()}.describe(rules_, names_))
      if (const table* bound = tables.find_table(stored.name);
          bound != nullptr && !store_->has_room(*bound))
        problems.push_back(
            {.what = fmt::format("{} has been deleted since it was last written",
                                 to_string(bound->name)),
             .effect = "it is made anew, without the rows from before the checkpoints",
             .fix = "use `penstock copy --replace`, or `penstock rewind --to-earliest`",
             .level = severity::warning});

    // A first start takes an epoch above them.
    const std::int64_t found = epoch_of(sample_versions());
    if (job_.has_epoch() ? found > job_.read_epoch().number : found >= max_epoch)
      problems.push_back(
          {.what = fmt::format(
               "the store has versions of epoch {}, above those that this job gives", found),
           .effect = "nothing is written; another job may have newer rows there",
           .fix = found < max_epoch ? "stop any other writer, and take a higher epoch with "
                                      "`penstock rewind --keep-offsets --apply`"
                                    : "give the job a new index or table"});
    for (diagnostic& problem : problems)
      problem.where = location_;
    return problems;
  }

  [[nodiscard]] std::vector<std::string> provisioning(std::span<const rule> /*rules*/,
                                                      endpoint_role /*as*/) const override {
    return {"-- no SQL: see the rights in docs/stores.md"};
  }

  std::vector<row> read_rows(const table& of, std::span<const row_key> keys) override {
    std::vector<row> found;
    for (std::optional<row>& image : store_->look(of, keys))
      if (image)
        found.push_back(std::move(*image));
    return found;
  }

  table_reader& reader() override { return reader_; }
  table_surveyor& surveyor() override { return *surveyor_; }
  [[nodiscard]] const row_script& script() const override { return json_script(); }
  finding_records& findings() override { return findings_; }

  ddl_speller speller() override {
    return [names = names_](const alteration& step) { return spell_definition(step, names); };
  }

  void presume(const std::string& ddl) override { definitions_.presume(ddl); }

  void alter(const std::string& ddl) override {
    presume(ddl);
    try {
      save_definitions();
    } catch (const failure&) {
      definitions_ = definitions{store_->records()}; // Or it would pass for another node's work.
      throw;
    }
  }

  void raise_next_id(const table_name& /*of*/, std::uint64_t /*next*/) override {
    store_reader::refuse();
  }

  bool is_prepared() override { return job_.has_epoch(); }

  void prepare() override {
    save_definitions();
    own_.update([&] {
      if (!job_.has_epoch())
        job_.begin_epoch();
    });
  }

  job_store& store() override { return job_; }
  row_writer& rows() override { return writer_; }
  job_records& records() override { return history_; }
  sync_records& sync() override { store_reader::refuse(); }
  void keep_alive() override {}

  std::vector<held_entry> list_held(const table_name& table, const std::string& after_id) override {
    return job_.list_entries(table, after_id, listing_page_rows);
  }
  named_values read_blocker(const table& /*of*/, const held_entry& /*held*/) override { return {}; }
  bool drop_held(const held_entry& held) override { return job_.drop(held); }

private:
  /// The room first, since any node may write a table as soon as it is defined.
  void save_definitions() {
    store_->records().make();
    std::vector<diagnostic> left_to_the_caller;
    const catalog tables{rules_, definitions_.describe(rules_, names_), names_,
                         partitioning::single, left_to_the_caller};
    for (const table* bound : tables.tables()) {
      for (diagnostic& problem : store_->check(*bound)) {
        problem.where = location_;
        if (problem.level == severity::error)
          throw failure{problem};
      }
      store_->make_room(*bound);
    }
    definitions_.save();
  }

  seq_no sample_versions() {
    std::set<std::string> tables;
    for (const table_schema& definition : definitions_.describe(rules_, names_))
      tables.insert(definition.name.table);
    for (const rule& by : rules_)
      if (!by.exclude)
        tables.insert(names_.fold(by.destination_pattern()).table);

    seq_no highest = no_version;
    for (const std::string& name : tables)
      if (is_store_name(name)) // Not a part, nor a pattern.
        highest = std::max(highest, store_->sample_versions(name));
    return highest;
  }

  std::unique_ptr<penstock::store> store_;
  std::string location_;
  naming names_;
  /// Those that it was last asked about. They tell which of the store's tables are the job's.
  std::vector<rule> rules_;
  definitions definitions_{store_->records()};
  job_record own_;
  store_job job_;
  store_history history_;
  store_findings findings_;
  versioned_writer writer_{*store_, job_};
  store_reader reader_{*store_};
  std::unique_ptr<table_surveyor> surveyor_ = make_store_surveyor(names_);
};

} // namespace

std::unique_ptr<target> make_store_target(std::unique_ptr<store> connector, const endpoint& address,
                                          const std::string& job_name) {
  if (address.sync)
    throw failure{{address.location, "the job syncs both ways, and this store publishes no changes",
                   "nothing was written", "give it a job of its own, without [sync]"}};
  return std::make_unique<store_target>(std::move(connector), address.location, job_name);
}

} // namespace penstock
