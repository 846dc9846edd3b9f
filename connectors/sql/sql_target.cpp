#include "connectors/sql/sql_target.hpp"

#include "connectors/records/held_record.hpp"
#include "connectors/sql/alterations.hpp"
#include "connectors/sql/sql_findings.hpp"
#include "connectors/sql/sql_reader.hpp"
#include "connectors/sql/sql_records.hpp"
#include "connectors/sql/sql_script.hpp"
#include "connectors/sql/sql_transaction.hpp"
#include "core/gatekeeper.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t listing_page_rows = 500;

/// A row of `meta`.
struct stored_format {
  std::string_view name;
  int latest = 0;
  /// As it was last seen. Zero before the tables exist.
  int found = 0;
};

diagnostic warn_of(const side_effect& effect) {
  const std::string table = to_string(effect.table);
  if (effect.sort == side_effect::kind::trigger)
    return {.what = fmt::format("table {} has trigger {}", table, effect.name),
            .effect = "it fires for merged, repeated and displaced writes, and may alter rows",
            .fix = "drop the trigger while Penstock writes the table",
            .level = severity::warning};
  return {.what = fmt::format("a foreign key of {} cascades from {}", effect.name, table),
          .effect = "Penstock writes with foreign keys off, and MySQL does not publish cascaded "
                    "changes, so such child rows stay as they were",
          .fix = "have the application change child rows itself, or compare them afterwards",
          .level = severity::warning};
}

std::string own_home(const dialect& speech, const endpoint& address) {
  if (!speech.has_databases())
    return {};
  return address.scratch_database.empty() ? std::string{own_database} : address.scratch_database;
}

class sql_target final : public target {
public:
  sql_target(std::unique_ptr<engine> server, const endpoint& address, const std::string& job)
      : server_{std::move(server)}, location_{address.location}, syncs_{address.sync.has_value()},
        own_{own_home(server_->speech(), address)}, rows_{server_->session(), server_->speech()},
        held_{*server_, own_.held, job}, sync_{*server_, own_, address.sync.value_or(sync_role{}),
                                               [this] { return version_of(sync_format_) > 0; }},
        store_{*server_, own_, job, syncs_ ? &sync_ : nullptr},
        records_{*server_, own_, job,
                 [this] { return stored_version() >= own_tables::first_with_nodes; }},
        findings_{*server_, store_, own_, job,
                  [this] { return stored_version() >= own_tables::first_with_findings; }},
        reader_{*server_}, script_{server_->speech()} {}

  [[nodiscard]] bool has_lanes() const override { return server_->has_lanes(); }

  naming names() override {
    return {.has_databases = server_->speech().has_databases(),
            .ignores_case = server_->ignores_case()};
  }

  std::vector<table_schema> describe(std::span<const rule> rules) override {
    const naming scheme = names();
    std::set<table_name> wanted;
    for (table_name& name : server_->list_tables())
      if (name.database != own_database &&
          std::ranges::any_of(rules, [&](const rule& by) { return scheme.reaches(by, name); }))
        wanted.insert(std::move(name));
    for (const table* own : own_.all())
      wanted.erase(own->name);
    return server_->describe(wanted);
  }

  std::vector<diagnostic> check(const catalog& tables) override {
    std::vector<const table*> written = tables.tables();
    const std::vector<const table*> own = needed_tables();
    const bool is_current = is_up_to_date();
    std::ranges::copy_if(own, std::back_inserter(written),
                         [&](const table* each) { return !is_current || each != &own_.meta; });
    std::vector<diagnostic> problems =
        server_->check(written, std::span{own}.first(is_current ? 0 : own.size()));
    for (const side_effect& effect : server_->side_effects())
      if (tables.find_table(effect.table) != nullptr)
        problems.push_back(warn_of(effect));
    for (diagnostic& problem : problems)
      problem.where = location_;
    return problems;
  }

  [[nodiscard]] std::vector<std::string> provisioning(std::span<const rule> rules,
                                                      endpoint_role as) const override {
    using level = permission::level;
    std::vector<permission> needed;
    for (const rule& by : rules | std::views::filter(std::not_fn(&rule::exclude)))
      needed.push_back(
          as == endpoint_role::source
              ? permission{level::read, by.from}
              : permission{by.ddl == ddl_policy::additive || syncs_ ? level::alter : level::write,
                           by.destination_pattern()});
    std::vector<std::string> statements;
    if (as == endpoint_role::target || syncs_) {
      statements = creation();
      for (const table* own : needed_tables())
        needed.push_back({own == &own_.meta ? level::read : level::write, own->name});
    }
    std::ranges::move(server_->grants(needed), std::back_inserter(statements));
    return statements;
  }

  std::vector<row> read_rows(const table& of, std::span<const row_key> keys) override {
    try {
      return rows_.read(of, keys, lock_mode::none);
    } catch (const outage&) { // The server drops a connection that idles while others are asked.
      return rows_.read(of, keys, lock_mode::none);
    }
  }

  std::optional<diagnostic> caveat() override {
    const std::string name = server_->untested_as();
    if (name.empty())
      return std::nullopt;
    return diagnostic{location_, fmt::format("Penstock is untested on {}", name),
                      "its statements follow that server's manual, and have never run on one",
                      "as a target, try it with `penstock check --conformance`; and compare with "
                      "`penstock verify`",
                      severity::warning};
  }

  table_reader& reader() override { return reader_; }
  table_surveyor& surveyor() override { return server_->surveyor(); }
  [[nodiscard]] const row_script& script() const override { return script_; }
  finding_records& findings() override { return findings_; }

  ddl_speller speller() override {
    return [speech = &server_->speech(), collations = server_->collations()](
               const alteration& step) { return spell_alteration(*speech, collations, step); };
  }

  void alter(const std::string& ddl) override {
    server_->session().run({.text = ddl, .may_take_long = true});
  }

  void raise_next_id(const table_name& of, std::uint64_t next) override {
    server_->raise_next_id(of, next);
  }

  bool is_prepared() override { return stored_version() > 0; }

  void prepare() override {
    if (!is_up_to_date()) {
      server_->prepare();
      for (const std::string& text : creation())
        create(text);
    }
    if (syncs_)
      sync_.seed();
  }

  transaction& store() override { return store_; }

  job_records& records() override { return records_; }
  sync_records& sync() override { return sync_; }
  void keep_alive() override {
    server_->session().run({fmt::format("SELECT 1{}", server_->speech().no_table())});
  }

  std::vector<held_entry> list_held(const table_name& table, const std::string& after_id) override {
    return held_.page(table, std::nullopt, std::nullopt, after_id, listing_page_rows);
  }

  named_values read_blocker(const table& of, const held_entry& held) override {
    const auto key = find_key(of, held.blocker);
    if (!key)
      return {};
    const std::vector<row> found = read_rows(of, std::array{*key});
    return found.empty() ? named_values{} : name_values(of, found[0]);
  }

  bool drop_held(const held_entry& held) override {
    transaction_scope scope{store_};
    if (held_.lock(held.table, std::array{held.id}) != std::vector{held})
      return false;
    held_.erase(held.table, std::array{held.id});
    scope.commit();
    return true;
  }

private:
  void create(const std::string& text) {
    try {
      server_->session().run({text});
    } catch (const refused_statement&) { // IF NOT EXISTS can lose a race with another node.
      server_->session().run({text});
    }
  }

  /// Zero before any job has run here.
  int stored_version() { return version_of(format_); }

  bool is_up_to_date() {
    return stored_version() == format_.latest &&
           (!syncs_ || version_of(sync_format_) == sync_format_.latest);
  }

  [[nodiscard]] std::vector<const table*> needed_tables() const {
    std::vector<const table*> needed;
    if (syncs_)
      std::ranges::copy(own_.for_sync(), std::back_inserter(needed));
    std::ranges::copy(own_.all(), std::back_inserter(needed));
    return needed;
  }

  int version_of(stored_format& format) {
    if (format.found == format.latest ||
        std::ranges::count(server_->list_tables(), own_.meta.name) == 0)
      return format.found;
    const row_key key{std::array{value{format.name}}};
    const std::vector<row> found = rows_.read(own_.meta, std::array{key}, lock_mode::none);
    if (found.empty())
      return 0;
    const int version = parse_number<int>(found[0][1].bytes()).value_or(0);
    if (version < 1 || version > format.latest)
      throw failure{{
          .where = location_,
          .what = fmt::format("{} has format {}, and this release reads up to format {}",
                              to_string(own_.meta.name), found[0][1].bytes(), format.latest),
          .effect = "nothing was written",
          .fix = "use the release that last wrote to this target, or a newer one",
      }};
    return format.found = version;
  }

  /// They may be run again, and by several nodes at once.
  [[nodiscard]] std::vector<std::string> creation() const {
    std::vector<std::string> statements;
    for (const table* own : needed_tables())
      for (std::string& text : server_->speech().creation(*own))
        if (std::ranges::count(statements, text) == 0)
          statements.push_back(std::move(text));

    for (const stored_format* format : {&format_, &sync_format_})
      if (format == &format_ || syncs_)
        statements.push_back(server_->speech().stamp(own_.meta, format->name, format->latest));
    return statements;
  }

  std::unique_ptr<engine> server_;
  std::string location_;
  bool syncs_;
  own_tables own_;
  row_store rows_;
  held_table held_;
  sql_sync sync_;
  sql_transaction store_;

  sql_records records_;
  sql_findings findings_;
  sql_reader reader_;
  sql_script script_;
  stored_format format_{"format_version", own_tables::format_version};
  stored_format sync_format_{"sync_version", own_tables::sync_version};
};

} // namespace

std::unique_ptr<target> make_sql_target(std::unique_ptr<engine> server, const endpoint& address,
                                        const std::string& job_name) {
  return std::make_unique<sql_target>(std::move(server), address, job_name);
}

} // namespace penstock
